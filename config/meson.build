# Listed one by one, since users are told to put their videos and passwords beside these.
examples = [
  'batch.conf',
  'cameras.conf',
  'live-demo.conf',
  'one-file.conf',
  'several-outputs.conf',
]

# Installed, they lie where their outputs cannot go, and far from this tree's commands.
foreach name : examples
  custom_target(name,
    input: name,
    output: name,
    command: [
      'sed', '@INPUT@',
      '-e', '1i # An example. Copy it into a folder of your own first: relative paths start at its folder.',
      '-e', 's|tools/demo --live|framelathe run @0@|; s|run config/|run |'.format(name),
    ],
    capture: true,
    install: true,
    install_dir: docdir / 'config',
  )
endforeach
install_data('alerts.yml', install_dir: docdir / 'config')
