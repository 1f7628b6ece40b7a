//! Makes up what a program does: which loaders it opens, what they find, and which calls follow.

use std::path::PathBuf;

use fastrand::Rng;

use crate::api::Function;
use crate::drivers::{Driver, Interface, Storage, one_in, register};
use crate::support::Sandbox;

/// The loader that is being compared, and one of the peers beside it in the same process.
pub const SUBJECT: &str = "lib/libOpenCL.so.1";
const NEIGHBOUR: &str = "lib/libOpenCL-neighbour.so.1";

const CALLS: usize = 80;
const CREATE_CONTEXT: usize = 4;
/// The kinds of object in `common.h`.
const USUAL: usize = 0;
const WITH_SECOND_TABLE: usize = 1;
const WITHOUT_DISPATCH_DATA: usize = 2;

/// What has been compiled, and the loaders to compare with.
pub struct Parts {
    pub functions: Vec<Function>,
    pub client: PathBuf,
    pub drivers: Vec<PathBuf>,
    pub layer: PathBuf,
    pub peers: Vec<PathBuf>,
}

/// An argument for `client.c`, after its number. Loader 0 is the subject and 1 its neighbour.
///
/// | Text | Meaning |
/// |---|---|
/// | `set NAME=VALUE` | Sets a variable |
/// | `open LOADER local\|global PATH`, `close LOADER` | `dlopen` and `dlclose` |
/// | `list LOADER` | Gets the platforms, and a device of each |
/// | `call LOADER ROUTE SLOT DRIVER.PLATFORM KIND KIND_RETURNED FORM` | Calls a function |
/// | `patch SLOT DRIVER.PLATFORM` | Changes a slot in the driver's table |
/// | `extension LOADER DRIVER` | Looks up a vendor's function by its suffix, and calls it |
pub struct Step {
    pub text: String,
    /// Whether clmux takes the step even where it achieved nothing on the peer.
    pub is_setup: bool,
}

pub struct Scenario<'a> {
    pub sandbox: Sandbox,
    pub steps: Vec<Step>,
    parts: &'a Parts,
    random: Rng,
}

impl<'a> Scenario<'a> {
    pub fn new(seed: u64, parts: &'a Parts) -> Self {
        let mut random = Rng::with_seed(seed);
        let drivers: Vec<_> =
            (0..random.usize(1..5)).map(|id| Driver::random(id, &mut random)).collect();
        let mut scenario = Self { sandbox: Sandbox::new(), steps: Vec::new(), parts, random };
        scenario.make_up(&drivers);
        scenario
    }

    fn make_up(&mut self, drivers: &[Driver]) {
        let mut libraries = Vec::new();
        for driver in drivers {
            libraries.push(driver.install(&self.sandbox, &self.parts.drivers, &mut self.random));
            self.push(true, format!("set {}", driver.variable()));
        }
        let has_neighbour = self.one_in(3);
        let closes_neighbour = has_neighbour && self.one_in(2);
        let mut open = if has_neighbour { vec![0, 1] } else { vec![0] };
        if has_neighbour {
            self.sandbox.copy(self.random.choice(&self.parts.peers).unwrap(), NEIGHBOUR);
        }
        self.random.shuffle(&mut open);
        for &loader in &open {
            // A subject that binds to the neighbour's symbols would keep it from being unloaded.
            let may_be_global = loader == 0 || !closes_neighbour;
            let scope = if may_be_global && self.one_in(2) { "global" } else { "local" };
            let path = self.sandbox.path([SUBJECT, NEIGHBOUR][loader]);
            self.push(true, format!("open {loader} {scope} {}", path.display()));
        }

        // A loader may get calls with the other's handles before it is asked for platforms, or
        // never be asked. Those in `settled` have had their turn, so any call may start them.
        let mut settled = Vec::new();
        for loader in open.clone() {
            if settled.is_empty() || !self.one_in(4) {
                self.start(loader, &libraries, has_neighbour);
            }
            settled.push(loader);
            self.call_drivers(drivers, &open, &settled);
        }
        if closes_neighbour {
            self.push(true, "close 1".into());
            settled.retain(|&loader| loader == 0);
            self.call_drivers(drivers, &[0], &settled);
        }
    }

    /// Points the loader to drivers, of which it may miss some if there is another, and lists them.
    fn start(&mut self, loader: usize, libraries: &[String], may_miss: bool) {
        let folder = format!("vendors{loader}");
        let (mut files, mut named) = (Vec::new(), Vec::new());
        for library in libraries {
            if self.one_in(8) {
                named.push(library.as_str());
            } else if !(may_miss && self.one_in(3)) {
                for _ in 0..if self.one_in(8) { 2 } else { 1 } {
                    files.push(register(&self.sandbox, &folder, library, &mut self.random));
                }
            }
        }
        if self.one_in(3) {
            let useless = self.random.choice(["libgone.so", "/gone/lib.so", "libm.so.6"]).unwrap();
            register(&self.sandbox, &folder, useless, &mut self.random);
        }
        let vendors = match (self.random.u32(..12), files.first()) {
            (0, Some(file)) => file.display().to_string(),
            (1, _) => libraries[0].clone(),
            (2, _) => format!("{folder}/"),
            _ => self.sandbox.path(&folder).display().to_string(),
        };
        let has_layer = loader == 0 && self.one_in(5);
        let layers = if has_layer { self.parts.layer.to_str().unwrap() } else { "" };
        let sort = self.random.choice(["", "", "none", "devices"]).unwrap();
        self.push(true, format!("set OCL_ICD_VENDORS={vendors}"));
        self.push(true, format!("set OCL_ICD_FILENAMES={}", named.join(":")));
        self.push(true, format!("set OPENCL_LAYERS={layers}"));
        self.push(true, format!("set OCL_ICD_PLATFORM_SORT={sort}"));
        self.push(true, format!("list {loader}"));
        // A layer can serve only one loader.
        self.push(true, "set OPENCL_LAYERS=".into());
    }

    fn call_drivers(&mut self, drivers: &[Driver], open: &[usize], settled: &[usize]) {
        let platforms: Vec<_> = drivers
            .iter()
            .flat_map(|driver| (0..driver.platforms).map(move |index| (driver, index)))
            .collect();
        let is_alone = platforms.len() == 1;
        let platforms: Vec<_> =
            platforms.into_iter().filter(|(driver, _)| driver.is_icd()).collect();
        for &(driver, index) in &platforms {
            for &kind in kinds(driver) {
                let (loader, form) = (self.random.choice(settled), self.random.u32(..));
                let Some(loader) = loader else { break };
                self.push(
                    false,
                    format!(
                        "call {loader} 0 {CREATE_CONTEXT} {}.{index} 0 {kind} {form}",
                        driver.id
                    ),
                );
            }
        }
        // A few functions come up again and again, since a loader may remember where they went.
        let functions = &self.parts.functions;
        let finish = functions.iter().find(|function| function.name == "clFinish").unwrap();
        let favourites = [
            finish,
            self.random.choice(functions).unwrap(),
            self.random.choice(functions).unwrap(),
        ];
        for _ in 0..CALLS {
            let Some(&(driver, index)) = self.random.choice(&platforms) else { return };
            let function = if self.one_in(2) {
                self.random.choice(favourites)
            } else {
                self.random.choice(functions)
            };
            let (function, loader) = (function.unwrap(), *self.random.choice(open).unwrap());
            let (slot, id, is_settled) = (function.slot, driver.id, settled.contains(&loader));
            // The other loaders crash on a missing function. A call that names a platform or looks
            // a function up would start a loader before its turn.
            if !driver.has(slot) || (function.takes_platform() && !is_settled) {
                continue;
            }
            let can_patch =
                driver.interface == Interface::Icd1 && driver.storage != Storage::ReadOnly;
            if can_patch && function.takes_object() && self.one_in(25) {
                self.push(false, format!("patch {slot} {id}.{index}"));
            }
            // ocl-icd reads freed memory here once it has rejected a driver, which would be a
            // matter of luck beside clmux too. So the neighbour isn't asked.
            if is_settled && loader == 0 && self.one_in(25) {
                self.push(false, format!("extension {loader} {id}"));
            }
            let has_lookup = self.parts.functions.iter().any(|it| {
                it.name == "clGetExtensionFunctionAddressForPlatform" && driver.has(it.slot)
            });
            let route = if is_settled && self.one_in(4) {
                self.random.u32(1..=1 + u32::from(has_lookup))
            } else {
                0
            };
            // Which platform is the default depends on their order, which differs on purpose.
            let form = self.random.u32(..) & !u32::from(!is_alone);
            let [kind, returned] = [(); 2].map(|()| self.random.choice(kinds(driver)).unwrap());
            self.push(
                false,
                format!("call {loader} {route} {slot} {id}.{index} {kind} {returned} {form}"),
            );
        }
    }

    fn push(&mut self, is_setup: bool, text: String) {
        self.steps.push(Step { text: format!("{} {text}", self.steps.len()), is_setup });
    }

    fn one_in(&mut self, chances: u32) -> bool {
        one_in(chances, &mut self.random)
    }
}

/// The kinds of object that a driver makes.
fn kinds(driver: &Driver) -> &'static [usize] {
    match driver.interface {
        Interface::Icd1 => &[USUAL, WITH_SECOND_TABLE],
        // Only a loader that doesn't know ICD 2 copes with such objects, so few drivers make them.
        Interface::Icd2WithFullTables if driver.storage == Storage::Heap => {
            &[USUAL, WITHOUT_DISPATCH_DATA]
        }
        _ => &[USUAL],
    }
}
