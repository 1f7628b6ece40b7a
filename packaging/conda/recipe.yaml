# The conda packages, made from the tarball's files by rattler-build.

context:
  # pyopencl and PoCL depend on this package by name.
  usual_loader: ${{ "khronos-opencl-icd-loader" if osx else "ocl-icd" }}

recipe:
  name: clmux

outputs:
  - package:
      name: clmux
      version: ${{ env.get("CLMUX_VERSION") }}
    source:
      path: ${{ env.get("CLMUX_TREE") }}
      use_gitignore: false
    build:
      script:
        - cp -RP bin include lib share "$PREFIX"
        # conda-forge's packages leave static libraries out.
        - rm "$PREFIX/lib/libOpenCL.a"
        - sed -i /^static_library=/d "$PREFIX/lib/pkgconfig/OpenCL.pc"
      dynamic_linking:
        # The files need no relocation, and it would break their signatures on macOS.
        binary_relocation: false
    requirements:
      run:
        - ${{ "__osx" if osx else "__glibc" }} >=${{ env.get("CLMUX_OLDEST_SYSTEM") }}
        - opencl-headers
      run_constraints:
        # The real one has the same file names.
        - ${{ usual_loader }} * clmux*
    about:
      summary: An OpenCL ICD loader that finds drivers with no set-up and says why when it can't
      license: MIT OR Apache-2.0

  # In conda no package can provide another. So this empty build of the usual loader leads to clmux,
  # as conda-forge's builds of libblas lead to each BLAS. Its version is the highest that they accept.
  - package:
      name: ${{ usual_loader }}
      version: ${{ "2999.1" if osx else "2.99" }}
    build:
      string: clmux_0
    requirements:
      run:
        - clmux
    about:
      summary: Makes the packages that depend on ${{ usual_loader }} use clmux
      license: MIT OR Apache-2.0
