//! What `doctor` knows about the common drivers of Linux.

use std::path::Path;

pub struct Family {
    pub title: &'static str,
    /// The usual name of its `.icd` file.
    pub name: &'static str,
    /// How its library's file name starts.
    pub libraries: &'static [&'static str],
    /// The kernel drivers through which it reaches a GPU, if it works with only some.
    pub kernel_drivers: &'static [&'static str],
    /// The files in `/dev` that it can't do without, apart from the GPU's own.
    pub device_files: &'static [&'static str],
    /// The variables that can hide its devices.
    pub variables: &'static [&'static str],
    /// How the names start of the libraries that it opens only after it has loaded.
    pub helpers: &'static [&'static str],
}

const fn family(title: &'static str, name: &'static str) -> Family {
    const NONE: &[&str] = &[];
    let (libraries, kernel_drivers, device_files, variables, helpers) =
        (NONE, NONE, NONE, NONE, NONE);
    Family { title, name, libraries, kernel_drivers, device_files, variables, helpers }
}

pub static NVIDIA: Family = Family {
    libraries: &["libnvidia-opencl.so"],
    kernel_drivers: &["nvidia"],
    device_files: &["nvidiactl", "nvidia-uvm"],
    variables: &["CUDA_VISIBLE_DEVICES"],
    helpers: &["libcuda.so", "libnvidia-nvvm.so", "libnvidia-ptxjitcompiler.so"],
    ..family("NVIDIA's OpenCL driver", "nvidia")
};

pub static ROCM: Family = Family {
    libraries: &["libamdocl64.so"],
    kernel_drivers: &["amdgpu"],
    device_files: &["kfd"],
    variables: &[
        "ROCR_VISIBLE_DEVICES",
        "GPU_DEVICE_ORDINAL",
        "HIP_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES",
        "HSA_OVERRIDE_GFX_VERSION",
    ],
    helpers: &["libamd_comgr.so"],
    ..family("ROCm's OpenCL runtime", "amdocl64")
};

pub static INTEL: Family = Family {
    libraries: &["libigdrcl.so", "libigdrcl_legacy1.so"],
    kernel_drivers: &["i915", "xe"],
    variables: &["ZE_AFFINITY_MASK"],
    helpers: &["libigc.so", "libigdfcl.so"],
    ..family("Intel's compute runtime", "intel")
};

pub static MALI: Family = Family {
    libraries: &["libmali.so", "libMali.so", "libmali-"],
    ..family("the libmali that the board's maker supplies", "mali")
};

pub static ADRENO: Family = Family {
    libraries: &["libOpenCL_adreno.so"],
    ..family("the Adreno driver that the board's maker supplies", "adreno")
};

pub static RUSTICL: Family =
    Family { libraries: &["libRusticlOpenCL.so"], ..family("Mesa's rusticl", "rusticl") };

pub static POCL: Family =
    Family { libraries: &["libpocl"], variables: &["POCL_DEVICES"], ..family("PoCL", "pocl") };

static INTEL_CPU: Family =
    Family { libraries: &["libintelocl.so"], ..family("Intel's CPU runtime", "intel-cpu") };

pub static ALL: [&Family; 8] =
    [&NVIDIA, &ROCM, &INTEL, &MALI, &ADRENO, &RUSTICL, &POCL, &INTEL_CPU];

impl Family {
    pub fn of(library: &Path) -> Option<&'static Self> {
        let name = library.file_name()?.to_string_lossy();
        ALL.into_iter().find(|family| family.libraries.iter().any(|start| name.starts_with(start)))
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
