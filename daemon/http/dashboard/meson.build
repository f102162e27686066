dashboard = custom_target('dashboard',
  input: files(
    'index.html',
  ),
  output: 'files.c',
  command: [find_program(meson.project_source_root() / 'tools/embed-files'), '@OUTPUT@', '@INPUT@'],
)
