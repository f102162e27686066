sources = files(
  'base/colour_name.c',
  'base/log.c',
  'base/option.c',
  'base/picture.c',
  'base/status.c',
  'base/suggest.c',
  'backend/arena.c',
  'backend/backend.c',
  'backend/cpu.c',
  'backend/memory.c',
  'backend/parallel.c',
  'backend/pool.c',
  'common/colour.c',
  'common/convolve.c',
  'common/convolve_cpu.c',
  'common/integral_cpu.c',
  'common/paint.c',
  'common/regions.c',
  'common/resample.c',
  'common/resample_cpu.c',
  'common/shift.c',
  'common/surroundings.c',
  'common/window.c',
  'filters/box/cpu.c',
  'filters/box/filter.c',
  'filters/crop/filter.c',
  'filters/gaussian/filter.c',
  'filters/gray/cpu.c',
  'filters/gray/filter.c',
  'filters/pad/filter.c',
  'filters/scale/filter.c',
  'filters/skin/cpu.c',
  'filters/skin/filter.c',
  'filters/tv/cpu.c',
  'filters/tv/filter.c',
  'filters/wave/cpu.c',
  'filters/wave/filter.c',
  'chain/chain.c',
  'chain/convert.c',
  'chain/convert_cpu.c',
  'chain/fit.c',
  'chain/parse.c',
  'chain/plan.c',
  'chain/registry.c',
  'chain/repack.c',
  'chain/repack_cpu.c',
  'chain/results.c',
  'chain/run.c',
  'chain/step.c',
)

cuda_sources = [
  'backend/cuda_probe.cu',
  'common/convolve.cu',
  'common/integral.cu',
  'common/paint.cu',
  'common/regions.cu',
  'common/resample.cu',
  'common/shift.cu',
  'filters/box/cuda.cu',
  'filters/gray/cuda.cu',
  'filters/skin/cuda.cu',
  'filters/tv/cuda.cu',
  'filters/wave/cuda.cu',
  'chain/convert.cu',
  'chain/repack.cu',
]

if have_cuda
  sources += files('backend/cuda.c')
  foreach source : cuda_sources
    name = source.underscorify()
    sources += custom_target(name, input: source, output: name + '.o', depfile: name + '.d', command: compile_cuda)
  endforeach
else
  sources += files('backend/cuda_absent.c')
endif

needs = [dependency('threads'), cc.find_library('m'), cuda_runtime]
kernels = declare_dependency(
  link_with: static_library('kernels', sources, dependencies: needs),
  include_directories: '.',
  dependencies: needs,
)
