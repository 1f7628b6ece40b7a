# Installs a release's tarball. `make dist` fills in the addresses and checksums.
class Clmux < Formula
  desc "OpenCL ICD loader that finds drivers with no set-up and says why when it can't"
  homepage "@HOMEPAGE@"
  version "@VERSION@"
  license any_of: ["MIT", "Apache-2.0"]

  depends_on "opencl-headers"

@DOWNLOADS@
  conflicts_with "ocl-icd", "opencl-icd-loader", because: "both install libOpenCL"

  def install
    prefix.install "bin", "include", "lib", "share"
  end

  test do
    (testpath/"test.c").write <<~C
      #define CL_TARGET_OPENCL_VERSION 110
      #include <CL/cl.h>
      #include <clmux.h>
      int main(void) { return !clGetExtensionFunctionAddress(CLMUX_GET_REPORT); }
    C
    system ENV.cc, "test.c", "-I#{include}", "-I#{Formula["opencl-headers"].opt_include}",
           "-L#{lib}", "-lOpenCL", "-Wl,-rpath,#{lib}", "-o", "test"
    system bin/"clmux", "run", "./test"
  end
end
