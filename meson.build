project('framelathe', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2', 'werror=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DFL_VERSION="@0@"'.format(meson.project_version()),
  # A fused multiply-add rounds once, not twice, and the two back ends would no longer agree.
  '-ffp-contract=off',
  # Nothing here looks at floating-point exceptions or errno, and minding them keeps loops from vectorising.
  '-fno-trapping-math', '-fno-math-errno',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wno-missing-field-initializers',
  language: 'c',
)

# GCC would merge two taps' loops into one that it then fails to vectorise.
add_project_arguments(cc.get_supported_arguments('-fno-loop-unroll-and-jam'), language: 'c')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_runtime = []
if have_cuda
  # nvcc may be a link or a wrapper, so ask it where its toolkit is.
  cuda_root = run_command(nvcc, '--dryrun', '-c', 'none.cu', check: true).stderr()
  cuda_root = cuda_root.split('_HERE_=')[1].split('\n')[0].strip() / '..'
  cuda_library_dirs = [cuda_root / 'lib64', cuda_root / 'lib']
  # The static runtime loads the driver only when asked, so the program starts on hosts that have none.
  cuda_runtime = declare_dependency(
    compile_args: ['-isystem', cuda_root / 'include'],
    dependencies: [cc.find_library('cudart_static', dirs: cuda_library_dirs, static: true)],
    link_args: ['-lstdc++', '-ldl', '-lrt'],
  )
  add_project_arguments('-DFL_HAVE_CUDA', language: 'c')
  # For custom targets: a generator would give every filter's cuda.cu the same dependency file.
  compile_cuda = [
    nvcc, '-c', '@INPUT@', '-o', '@OUTPUT@', '-MD', '-MF', '@DEPFILE@',
    '-std=c++17', '-O3', '--fmad=false', '-lineinfo', '--threads=0', '-arch=' + get_option('gpu_arch'),
    '-Wno-deprecated-gpu-targets', '-Xcompiler=-fPIC,-Wall', '-DFL_HAVE_CUDA',
    '-I' + meson.current_source_dir() / 'kernels',
  ] + (get_option('werror') ? ['-Werror=all-warnings'] : [])
  if get_option('quick_kernels') and run_command(nvcc, '--help', check: true).stdout().contains('--Ofast-compile')
    compile_cuda += ['--Ofast-compile=max']
  endif
endif

subdir('kernels')
subdir('daemon')

framelathe = executable('framelathe', cli_sources, dependencies: daemon, install: true)

docdir = get_option('datadir') / 'doc/framelathe'
install_data('README.md', install_dir: docdir)
install_subdir('docs', install_dir: docdir)

subdir('config')
subdir('systemd')
subdir('tools')
subdir('tests')

summary('Back ends', have_cuda ? 'CUDA (@0@) and CPU'.format(get_option('gpu_arch')) : 'CPU only: built without nvcc')
