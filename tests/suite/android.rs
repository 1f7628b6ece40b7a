//! The Android profile, run on Linux against a fake root for each family of firmware.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::clients::{clinfo, pyopencl};
use crate::support::{Run, Sandbox, build};

const OLD_ADRENO: &str = "kind=adreno version=2.0 -DEXPORTS=12 -DEXPORT_ENTRY \
    -includeandroid_qualcomm.h -Wl,-Bsymbolic,-soname,libOpenCL.so";
const NEW_ADRENO: &str = "kind=lazy -DEXPORT_ENTRY -DNO_INFO";
const MALI: &str = "-DEXPORTS=31 -DEXPORT_ENTRY -Wl,-Bsymbolic";
const POWERVR: &str = "fault=unlisted_icd version=1.2 -DEXPORTS=12 -Wl,-Bsymbolic";
/// Qualcomm's and MediaTek's have no symbol versions, and aren't bound to their own functions.
const LOADER: &str = "-DLOADER -Wl,-soname,libOpenCL.so";

struct Phone(Sandbox);

impl Phone {
    fn new() -> Self {
        Self(Sandbox::simulating("android"))
    }

    fn vendor(name: &str) -> PathBuf {
        Path::new("root/vendor/lib64").join(name)
    }

    /// A driver whose platform is `gpu`, with id 5.
    fn driver(&self, name: &str, options: &str) -> PathBuf {
        self.0.library(Self::vendor(name), &format!("name=gpu id=5 gpus=1 {options}"))
    }

    fn leads(&self, name: &str, flags: &str, to: &Path) -> PathBuf {
        self.0.mock(
            "tests/c/android_vendor.c",
            Self::vendor(name),
            &format!("to={} {flags}", to.display()),
        )
    }

    /// Runs a program on the mock of Android's linker.
    fn boot(&self, run: Run, options: &str) -> Run {
        let system = self.0.mock("tests/c/android_system.c", "system.so", options);
        for name in
            ["libdl.so", "libvndksupport.so", "liblog.so"].map(|name| self.0.path("lib").join(name))
        {
            if !name.exists() {
                self.0.link(&system, name);
            }
        }
        run.env("LD_PRELOAD", system)
    }

    fn app(&self, steps: &str) -> Run {
        let program =
            self.0.copy(build::client("tests/c/probe.c", &[]), "root/system/bin/app_process64");
        self.0.enter(Run::new(program)).args(steps.split(' '))
    }
}

/// The GPU works and is of this kind, alone and beside one of Termux's own drivers.
fn family<T>(kind: &str, install: impl Fn(&Phone) -> T) {
    let phone = Phone::new();
    install(&phone);
    assert_eq!(phone.0.probe("platforms call:clFinish:0").lines(), ["gpu", "5"]);
    assert!(phone.0.report().contains(&format!("platform 0: gpu ({kind}")), "{}", phone.0.report());
    phone.0.driver_in("etc/OpenCL/vendors/clvk.icd", "clvk", "id=6");
    assert_eq!(
        phone.0.probe("platforms call:clFinish:0 call:clFinish:1").lines(),
        ["gpu clvk", "5", "6"]
    );
}

cases! {
    older_adreno: family("direct", |phone| phone.driver("libOpenCL.so", OLD_ADRENO));
    newer_adreno: family("ICD 1", |phone| {
        phone.leads("libOpenCL.so", LOADER, &phone.driver("libOpenCL_adreno.so", NEW_ADRENO))
    });
    newer_adreno_whose_loader_finds_nothing: family("ICD 1", |phone| {
        phone.driver("libOpenCL_adreno.so", NEW_ADRENO);
        phone.leads("libOpenCL.so", LOADER, "/gone".as_ref())
    });
    mali: family("ICD 1", |phone| phone.driver("egl/libGLES_mali.so", MALI));
    mali_behind_a_link: family("ICD 1", |phone| {
        phone.0.link(phone.driver("egl/libGLES_mali.so", MALI), Phone::vendor("libOpenCL.so"))
    });
    mediatek: family("ICD 1", |phone| phone.leads("libOpenCL.so", LOADER, &phone.driver("private.so", MALI)));
    mediatek_by_chip: family("ICD 1", |phone| phone.driver("egl/mt6895/libGLES_mali.so", MALI));
    mediatek_over_old_powervr: family("direct", |phone| {
        phone.leads("libOpenCL.so", LOADER, &phone.driver("libPVROCL.so", POWERVR))
    });
    powervr: family("ICD 1", |phone| phone.driver("libPVROCL.so", POWERVR));
    xclipse: family("ICD 1", |phone| phone.leads("libOpenCL.so", LOADER, &phone.driver("libSGPUOpenCL.so", "")));
    xclipse_without_its_loader: family("ICD 1", |phone| phone.driver("libSGPUOpenCL.so", ""));
    legacy_mali: family("ICD 1", |phone| phone.0.library("root/system/lib64/libmali.so", "name=gpu id=5 gpus=1"));
    odm_partition: family("ICD 1", |phone| phone.0.library("root/odm/lib64/libOpenCL.so", "name=gpu id=5 gpus=1"));
    pixel_shim: family("direct", |phone| {
        phone.leads("libOpenCL-pixel.so", "-DSHIM", &phone.driver("private.so", OLD_ADRENO))
    });
    automotive_shim: family("ICD 1", |phone| phone.leads("libOpenCL-car.so", "-DSHIM", &phone.driver("private.so", MALI)));
    empty_forwarder: family("ICD 1", |phone| {
        let mali = phone.driver("private.so", MALI);
        phone.leads("libOpenCL.so", &format!("-Wl,--no-as-needed,{}", mali.display()), &mali)
    });
    vendor_icd_file: family("ICD 1", |phone| {
        phone.driver("private.so", "");
        phone.0.entry("root/system/vendor/Khronos/OpenCL/vendors/adreno.icd", "private.so")
    });
}

/// What `install` puts in the way is skipped for this reason, and the search goes on.
fn passed_over<T>(reason: &str, install: impl Fn(&Phone) -> T) {
    let phone = Phone::new();
    install(&phone);
    phone.driver("libmali.so", MALI);
    assert_eq!(phone.0.platforms(), "gpu");
    phone.0.assert_reported("android", reason);
}

cases! {
    shim_that_loops_back_to_us: passed_over("is an OpenCL loader", |phone| {
        phone.leads("libOpenCL-pixel.so", "-DSHIM", "libOpenCL.so".as_ref())
    });
    shim_that_leads_to_a_copy_of_us: passed_over("is an OpenCL loader", |phone| {
        phone.leads("libOpenCL-pixel.so", "-DSHIM", &phone.0.copy(build::simulating_loader(), "copy.so"))
    });
    shim_that_leads_nowhere: passed_over("not an OpenCL driver", |phone| {
        phone.leads("libOpenCL-pixel.so", "-DSHIM", "/gone".as_ref())
    });
    copy_of_us: passed_over("is an OpenCL loader", |phone| phone.0.copy(build::simulating_loader(), Phone::vendor("libOpenCL.so")));
    zero_byte_placeholder: passed_over("empty file", |phone| phone.0.write(Phone::vendor("libOpenCL.so"), ""));
    library_with_no_platforms: passed_over("offers no platform", |phone| phone.driver("libOpenCL.so", "fault=none"));
    adreno_that_did_not_start: passed_over("-30, as Adreno does", |phone| {
        phone.driver("libOpenCL.so", &format!("fault=error {OLD_ADRENO}"))
    });
}

#[test]
fn the_search_stops_at_the_first_platform() {
    let phone = Phone::new();
    phone.driver("libOpenCL.so", MALI);
    phone.driver("libPVROCL.so", "fault=crash when=load");
    assert_eq!(phone.0.platforms(), "gpu");
}

#[test]
fn a_library_that_links_lead_to_is_tried_once() {
    let phone = Phone::new();
    phone.0.link("../vendor", "root/system/vendor");
    phone.0.write(Phone::vendor("libOpenCL.so"), "");
    phone.driver("egl/mt6789/libGLES_mali.so", "fault=none");
    phone.0.link("mt6789/libGLES_mali.so", Phone::vendor("egl/libGLES_mali.so"));
    let report = phone.0.report();
    for once in ["empty file", "offers no platform"] {
        assert_eq!(report.matches(once).count(), 1, "{report}");
    }
    assert!(!report.contains("libGLES_mali.so/"), "{report}");
}

#[test]
fn mali_is_found_through_a_link_to_its_chip_s_folder() {
    let phone = Phone::new();
    phone.driver("elsewhere/libGLES_mali.so", MALI);
    phone.0.link("../elsewhere", Phone::vendor("egl/mt6789"));
    assert_eq!(phone.0.platforms(), "gpu");
}

#[test]
fn the_report_never_asks_for_a_change_to_the_firmware() {
    let phone = Phone::new();
    let mali = phone.driver("libGLES_mali.so", "-Wl,-soname,libGLES_mali.so");
    phone.leads("libOpenCL.so", &format!("-Wl,--no-as-needed,{}", mali.display()), &mali);
    phone.leads("libOpenCL-pixel.so", "-DSHIM", "/gone".as_ref());
    phone.driver("libPVROCL.so", "fault=none");
    phone.0.write(Phone::vendor("libmali.so"), "");
    phone.0.assert_reported("android", "needs libGLES_mali.so");
    let report = phone.0.report();
    assert_eq!(report.matches("Fix: only a system update").count(), 4, "{report}");
}

#[test]
fn termux_s_copy_is_used_only_if_the_original_is_not() {
    let phone = Phone::new();
    let copy = phone.0.library("termux/opt/vendor/lib/libOpenCL.so", "name=copy");
    phone.0.entry("termux/etc/OpenCL/vendors/vendor.icd", copy);
    let platforms = || phone.0.probe("platforms").env("PREFIX", phone.0.path("termux")).lines();
    assert_eq!(platforms(), ["copy"]);
    phone.driver("libOpenCL.so", MALI);
    assert_eq!(platforms(), ["gpu"]);
}

fn opens_by(system: &str, is_app: bool, route: &str) {
    let phone = Phone::new();
    phone.driver("libOpenCL.so", MALI);
    let run = if is_app {
        phone.app("platforms")
    } else {
        phone.0.enter(Run::new(build::client("tests/c/probe.c", &[]))).arg("platforms")
    };
    assert_eq!(
        phone.boot(run, &format!("chatty {system}")).lines(),
        [&format!("route: {route}"), "gpu"]
    );
}

cases! {
    an_executable_uses_the_namespace: opens_by("namespace helper isolated", false, "namespace");
    or_android_8_s_function_for_it: opens_by("namespace isolated -DOLD_LOOKUP", false, "namespace");
    or_else_the_helper: opens_by("helper isolated", false, "helper");
    or_else_plain_dlopen: opens_by("", false, "dlopen");
    an_app_uses_plain_dlopen_alone: opens_by("namespace helper", true, "dlopen");
}

/// The vendor's library is opened in `sphal`, however the user names it.
fn named(name: impl Fn(&Phone, PathBuf, Run) -> Run) {
    let phone = Phone::new();
    let library = phone.driver("libprivate.so", OLD_ADRENO);
    let run = phone.0.enter(Run::new(build::client("tests/c/probe.c", &[]))).arg("platforms");
    let run = phone.boot(name(&phone, library, run), "chatty namespace isolated");
    assert_eq!(run.lines(), ["route: namespace", "gpu"]);
}

cases! {
    named_in_a_variable: named(|_, library, run| run.env("OCL_ICD_FILENAMES", library));
    named_in_a_file: named(|phone, library, run| {
        phone.0.entry("etc/OpenCL/vendors/mine.icd", library);
        run
    });
}

#[test]
fn a_vendor_s_loader_is_passed_over_where_it_would_load_itself() {
    let phone = Phone::new();
    let loader =
        phone.leads("libOpenCL.so", LOADER, &phone.driver("libOpenCL_adreno.so", NEW_ADRENO));
    let lines = phone.0.probe("platforms report").env("OCL_ICD_FILENAMES", loader).lines();
    assert_eq!(lines[0], "gpu");
    assert!(lines.concat().contains("name the driver's own library"), "{lines:?}");
}

fn an_app_is_told(system: &str, public: &str, expected: &str) {
    let phone = Phone::new();
    phone.driver("libOpenCL.so", MALI);
    phone.0.write("root/vendor/etc/public.libraries.txt", public);
    let lines = phone.boot(phone.app("platforms").env("CLMUX_LOG", "warn"), system).lines();
    assert!(lines[0].starts_with("logcat clmux: ") && lines[0].contains(expected), "{lines:?}");
    assert_eq!(lines.last().unwrap(), "-1001 with 0");
}

cases! {
    not_declared: an_app_is_told("namespace isolated", "# x\nlibOpenCL.so 64\n", "<uses-native-library android:name=\"libOpenCL.so\"");
    not_public: an_app_is_told("namespace isolated", "libOpenCL-pixel.so\n", "is not public");
    permission_denied: an_app_is_told("denied", "libOpenCL.so\n", "SELinux");
}

#[test]
fn a_harmful_library_path_is_pointed_out() {
    let phone = Phone::new();
    assert!(!phone.0.report().contains("LD_LIBRARY_PATH"));
    for folder in ["root/vendor/lib64", "termux/lib"] {
        let path = std::env::join_paths([phone.0.path("lib"), phone.0.path(folder)]).unwrap();
        let run = phone
            .0
            .probe("report")
            .env("LD_LIBRARY_PATH", path)
            .env("PREFIX", phone.0.path("termux"));
        assert!(run.lines().concat().contains("Fix: unset LD_LIBRARY_PATH"));
    }
}

/// How many of Qualcomm's 27 functions gave each result, on the objects of one platform.
fn qualcomm_results(phone: &Phone, platform: &str) -> String {
    let client = build::compile("tests/c/android_qualcomm.c", &[build::simulating_loader()]);
    let results = phone.0.program(client).arg(platform).lines();
    let results: Vec<_> = results.iter().map(|line| line.split_once(' ').unwrap().1).collect();
    let count = |result: &&str| results.iter().filter(|other| *other == result).count();
    let counts = results.iter().map(|result| format!("{} gave {result}", count(result)));
    Vec::from_iter(BTreeSet::from_iter(counts)).join(", ")
}

/// Eight of the functions take no standard object, so they go to Adreno whoever else is there.
fn qualcomm_s_functions_reach<T>(install: impl Fn(&Phone) -> T) {
    let phone = Phone::new();
    install(&phone);
    assert_eq!(qualcomm_results(&phone, "0"), "27 gave 5");
    phone.0.entry("etc/OpenCL/vendors/pocl.icd", "libpocl.so.2");
    assert_eq!(qualcomm_results(&phone, "0"), "27 gave 5");
    assert_eq!(qualcomm_results(&phone, "1"), "19 gave -59, 8 gave 5");
}

cases! {
    qualcomm_s_functions_on_older_adreno: qualcomm_s_functions_reach(|phone| phone.driver("libOpenCL.so", OLD_ADRENO));
    // Only Qualcomm's loader has all of them: its driver neither exports nor looks up most.
    qualcomm_s_functions_on_newer_adreno: qualcomm_s_functions_reach(|phone| {
        let loader = format!("{LOADER} -includeandroid_qualcomm.h");
        phone.leads("libOpenCL.so", &loader, &phone.driver("libOpenCL_adreno.so", NEW_ADRENO))
    });
}

#[test]
fn qualcomm_s_functions_fail_on_a_phone_without_adreno() {
    let phone = Phone::new();
    phone.driver("libOpenCL.so", MALI);
    assert_eq!(qualcomm_results(&phone, "0"), "27 gave -59");
}

#[test]
fn clinfo_and_pyopencl_run_on_older_adreno() {
    const NAME: &str = "QUALCOMM Snapdragon(TM)";
    let phone = Phone::new();
    let core = phone.0.path(Phone::vendor("libCB.so"));
    let options = format!("core={} -DADRENO -Wl,-Bsymbolic,-soname,libOpenCL.so", core.display());
    phone.0.mock("tests/c/pocl_backed.c", Phone::vendor("libOpenCL.so"), &options);
    phone.0.assert_reported("android", "-30, as Adreno does");
    phone.leads("libCB.so", "", &core);
    assert!(clinfo(phone.0.program("clinfo")).contains(NAME));
    assert_eq!(pyopencl(&phone.0).lines(), [NAME]);
}
