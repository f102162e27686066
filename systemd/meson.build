# systemd looks for a bare name in only a few folders, so the installed unit has the program's whole path.
program = get_option('prefix') / get_option('bindir') / 'framelathe'
custom_target('unit',
  input: 'framelathe.service',
  output: 'framelathe.service',
  command: [
    'sed', '@INPUT@',
    '-e', '/^Exec/s|=framelathe |=@0@ |'.format(program.contains(' ') ? '"' + program + '"' : program),
  ],
  capture: true,
  install: true,
  install_dir: 'lib/systemd/system',
)
install_data('framelathe.sysusers', rename: 'framelathe.conf', install_dir: 'lib/sysusers.d')

# Not into /etc, where installing again would replace an edited one.
install_data('framelathe.conf', install_dir: docdir / 'config')
