# The conda packages, made from the tarball's files by rattler-build.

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
      script: cp -RP bin include lib share "$PREFIX"
      dynamic_linking:
        binary_relocation: false
    requirements:
      run:
        - __glibc >=${{ env.get("CLMUX_GLIBC") }}
        - opencl-headers
      run_constraints:
        # The real ocl-icd has the same file names.
        - ocl-icd * clmux*
    about:
      summary: An OpenCL ICD loader that finds drivers with no set-up and says why when it can't
      license: MIT OR Apache-2.0

  # pyopencl and PoCL depend on ocl-icd 2.x by name, and in conda no package can provide another.
  # So this empty build of it leads to clmux, as conda-forge's builds of libblas lead to each BLAS.
  - package:
      name: ocl-icd
      version: "2.99"
    build:
      string: clmux_0
    requirements:
      run:
        - clmux
    about:
      summary: Makes the packages that depend on ocl-icd use clmux
      license: MIT OR Apache-2.0
