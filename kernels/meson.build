sources = files(
  'base/log.c',
  'base/option.c',
  'base/picture.c',
  'base/status.c',
  'base/suggest.c',
  'backend/backend.c',
  'backend/cpu.c',
  'backend/memory.c',
  'backend/parallel.c',
  'backend/pool.c',
  'common/colour.c',
  'common/convolve.c',
  'common/convolve_cpu.c',
  'filters/gaussian/filter.c',
  'filters/gray/cpu.c',
  'filters/gray/filter.c',
  'chain/chain.c',
  'chain/convert.c',
  'chain/convert_cpu.c',
  'chain/parse.c',
  'chain/plan.c',
  'chain/registry.c',
  'chain/repack.c',
  'chain/repack_cpu.c',
  'chain/run.c',
  'chain/step.c',
)

cuda_sources = files(
  'backend/cuda_probe.cu',
  'common/convolve.cu',
  'filters/gray/cuda.cu',
  'chain/convert.cu',
  'chain/repack.cu',
)

if have_cuda
  sources += files('backend/cuda.c')
  sources += compile_cuda.process(cuda_sources, preserve_path_from: meson.current_source_dir())
else
  sources += files('backend/cuda_absent.c')
endif

needs = [dependency('threads'), cc.find_library('m'), cuda_runtime]
kernels = declare_dependency(
  link_with: static_library('kernels', sources, dependencies: needs),
  include_directories: '.',
  dependencies: needs,
)
