show_versions: python -c "import jax; jax.print_environment_info()"

aliases:
  jnp: import jax.numpy as jnp
imports:
  lax: from jax import lax
  jsp: import jax.scipy as jsp
  random: from jax import random
namespaces: [jax, jax.sharding, jax.tree_util]

spellings:
  - {pattern: '\bDeviceArray\(', replacement: Array(}

renamed:
  - {versions: ">=0.6", pattern: '\bjax\.tree_(map|leaves|flatten|unflatten)\(', replacement: 'jax.tree_util.tree_\1('}
  - {versions: ">=0.4.25", pattern: '\bfrom jax\.config import config\b', replacement: from jax import config}

dependencies:
  - {beside: jax, install: jaxlib}

switches:
  - {says: without JIT, when: '\bjit\b', variables: {JAX_DISABLE_JIT: "1"}}
