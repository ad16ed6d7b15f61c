show_versions: python -m torch.utils.collect_env
slow_import: true

imports:
  nn: from torch import nn
  F: import torch.nn.functional as F
  optim: from torch import optim
  dist: import torch.distributed as dist
namespaces: [torch.nn, torch.optim, torch.utils.data, torch.autograd, torch.distributions, torch]

spellings:
  - pattern: ',\s*device=''(?:cuda|mps|cpu)(?::\d+)?'''
  - {pattern: '(grad_fn=<\w+?)\d*>', replacement: '\1>'}

repairs:
  - pattern: '(["''])cuda(?::\d+)?\1'
    replacement: '\1cpu\1'
    says: &on_the_cpu used the CPU in place of CUDA
  - {pattern: '\.cuda\(\d?\)', replacement: .cpu(), says: *on_the_cpu}

equivalents:
  - {type: 'torch\.Tensor', to: ['{value}.contiguous()', '{value}.clone()']}
