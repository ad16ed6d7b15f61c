show_versions: python -c "import matplotlib; print(matplotlib.__version__, matplotlib.get_backend())"

aliases:
  mpl: import matplotlib as mpl
  plt: import matplotlib.pyplot as plt
imports:
  cm: from matplotlib import cm
  mcolors: import matplotlib.colors as mcolors
  mdates: import matplotlib.dates as mdates
  mpatches: import matplotlib.patches as mpatches
  mticker: import matplotlib.ticker as mticker

spellings:
  - {pattern: '\bAxes(?:3D)?Subplot\b', replacement: Axes}

renamed:
  - {versions: ">=3.6", pattern: '\.gca\(projection', replacement: .add_subplot(projection}
  - {versions: ">=3.11", pattern: '\b(?:(?:plt|mpl|matplotlib)\.)?cm\.get_cmap\(', replacement: '__import__("pylab").get_cmap('}

repairs:
  - pattern: '^([ \t]*)\w+\.(?:use|switch_backend)\(["''](?i:qt|tk|gtk|wx|macosx|nbagg|webagg)\w*["''][^()]*\)'
    replacement: '\1pass'
    says: drew without a window
  # Without a window, show() draws nothing, and many errors come only with drawing.
  - pattern: '\b(?:plt|pyplot|pylab|fig)\.show\([^()]*\)'
    replacement: draw_figures()
    says: drew the figures in place of showing them
    define: &draw |
      def draw_figures():
          from matplotlib import pyplot
          for number in pyplot.get_fignums():
              pyplot.figure(number).canvas.draw()
  - pattern: '\Z'
    replacement: "draw_figures()\n"
    when: '\bplt\.'
    unless: 'draw_figures|savefig'
    says: drew the figures at the end, as a notebook does
    define: *draw
