executable('workloads',
  'workloads/each.c',
  'workloads/integral.c',
  'workloads/kernel.c',
  'workloads/main.c',
  'workloads/pictures.c',
  'workloads/pinned_source.c',
  'workloads/ring.c',
  dependencies: daemon,
)

# These are made by asking the program, which a cross build cannot always run.
if meson.can_run_host_binaries()
  mandir = get_option('mandir')
  datadir = get_option('datadir')
  manual = {
    'framelathe.1': mandir / 'man1',
    'framelathe.conf.5': mandir / 'man5',
    'framelathe-filters.7': mandir / 'man7',
    'framelathe': datadir / 'bash-completion/completions',
    # Debian's zsh looks in site-functions only under /usr/local.
    '_framelathe': datadir / 'zsh' / (get_option('prefix') == '/usr' and import('fs').exists('/etc/debian_version')
                                      ? 'vendor-completions' : 'site-functions'),
    'framelathe.fish': datadir / 'fish/vendor_completions.d',
  }
  names = []
  folders = []
  foreach name, folder : manual
    names += name
    folders += folder
  endforeach
  custom_target('manual',
    output: names,
    command: [find_program('make-manual'), framelathe, get_option('prefix') / docdir, '@OUTPUT@'],
    depend_files: files(
      '../README.md',
      '../docs/filters.md',
      '../docs/integrations.md',
      '../docs/reference.md',
      '../docs/service.md',
      'manual/completions.py',
      'manual/docs.py',
      'manual/pages.py',
      'manual/program.py',
      'manual/roff.py',
      'manual/shells/bash',
      'manual/shells/fish',
      'manual/shells/zsh',
    ),
    install: true,
    install_dir: folders,
  )
endif
