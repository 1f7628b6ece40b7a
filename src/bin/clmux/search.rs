//! The library's own search, made for a program other than this command. It opens no library.

use std::env;
use std::path::{Path, PathBuf};

use clmux::discovery::{Candidate, Plan, Role};
use clmux::settings::Settings;

use crate::conditions::Conditions;
use crate::loaders::OwnLibrary;
use crate::python;

/// The drivers and layers that a program would be offered. They are its "members", and are
/// numbered together, drivers first.
pub struct Search {
    pub settings: Settings,
    pub plan: Plan,
    /// What the probes need in order to resemble that program.
    pub conditions: Conditions,
}

impl Search {
    /// The settings that every program has: the library's prefix counts, and no program's does.
    pub fn common_settings() -> Settings {
        let own = Settings::of_this_process();
        let library = OwnLibrary::find().map(|library| library.file).ok().or(own.program.clone());
        Settings { program: None, environment: None, library, ..own }
    }

    /// The search of the programs in the active conda or virtual environment, if there is one.
    pub fn for_any_program() -> Self {
        let settings = Settings { environment: active_environment(), ..Self::common_settings() };
        let module = python::of_environment(&settings).map(|(_, module)| module);
        Self::with_pyopencl(settings, module.as_deref())
    }

    /// When its `module` is imported, pyopencl sets the variable through which pip's PoCL is found.
    pub fn with_pyopencl(mut settings: Settings, module: Option<&Path>) -> Self {
        let mut conditions = Conditions::default();
        if let Some(home) = module.and_then(Path::parent) {
            settings.pyopencl_home = Some(home.into());
            conditions = conditions.with("PYOPENCL_HOME", home);
        }
        Self::new(settings, conditions)
    }

    fn new(settings: Settings, conditions: Conditions) -> Self {
        Self { plan: Plan::new(&settings), settings, conditions }
    }

    pub fn candidate(&self, member: usize) -> &Candidate {
        let Plan { drivers, layers, .. } = &self.plan;
        drivers.get(member).unwrap_or_else(|| &layers[member - drivers.len()])
    }

    pub fn members(&self) -> Vec<usize> {
        (0..self.plan.drivers.len() + self.plan.layers.len()).collect()
    }

    pub fn is_layer(&self, member: usize) -> bool {
        member >= self.plan.drivers.len()
    }

    /// The `.icd` file of a driver that was found in a folder.
    pub fn found_file(&self, member: usize) -> Option<PathBuf> {
        let driver = self.plan.drivers.get(member).filter(|driver| driver.role == Role::Found)?;
        driver.source.file.clone()
    }

    pub fn name(&self, member: usize) -> String {
        self.candidate(member).source.name.display().to_string()
    }

    /// The variable that takes the place of the usual folders, if one is set.
    pub fn replaced_by(&self) -> Option<&'static str> {
        let vendors = self.settings.vendors.as_ref().map(|_| "OCL_ICD_VENDORS");
        vendors.or(self.settings.vendor_path.as_ref().map(|_| "OPENCL_VENDOR_PATH"))
    }

    /// The search as it would be without that variable.
    pub fn usual(&self) -> Self {
        let settings = Settings { vendors: None, vendor_path: None, ..self.settings.clone() };
        Self::new(settings, self.conditions.clone())
    }
}

fn active_environment() -> Option<PathBuf> {
    let prefixes = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    prefixes.map(PathBuf::from).find(|prefix| prefix.is_absolute() && prefix.is_dir())
}
