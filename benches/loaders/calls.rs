//! Instructions and nanoseconds that a call adds, for every export.

use std::fs;

use crate::support::functions::{ROWS, slot};
use crate::support::{Run, Sandbox, build};
use crate::{Loader, idle_drivers, print_heading, print_row};

/// As in `calls.c`.
const COUNTED_REPEATS: f64 = 100.0;

#[derive(Clone, Copy)]
struct Case {
    title: &'static str,
    /// The calls go to the first.
    drivers: &'static [&'static str],
    /// Whether the program has already used the second driver.
    is_second: bool,
    layers: usize,
    /// One that only clmux knows.
    variable: Option<(&'static str, &'static str)>,
}

const fn on(title: &'static str, drivers: &'static [&'static str]) -> Case {
    Case { title, drivers, is_second: false, layers: 0, variable: None }
}

const ICD1: Case = on("ICD 1", &[""]);
const CASES: &[Case] = &[
    ICD1,
    on("ICD 1, beside a driver that lacks the function", &["", "-DGAPS"]),
    on("ICD 2", &["-DICD2"]),
    on("ICD 2, two drivers", &["-DICD2", "-DICD2"]),
    on("both kinds, on ICD 1", &["", "-DICD2"]),
    on("both kinds, on ICD 2", &["-DICD2", ""]),
    on("both kinds, beside a driver that lacks the function", &["", "-DICD2", "-DGAPS"]),
    Case { is_second: true, ..on("a second driver, ICD 1", &["", ""]) },
    Case { is_second: true, ..on("a second driver, ICD 2", &["-DICD2", ""]) },
    on("direct", &["-DDIRECT"]),
    on("direct, beside one ICD", &["-DDIRECT", ""]),
    on("direct, beside three ICDs", &["-DDIRECT", "", "-DICD2", ""]),
    on("ICD 1, beside a direct driver", &["", "-DDIRECT"]),
    Case { title: "one layer", layers: 1, ..ICD1 },
    Case { title: "three layers", layers: 3, ..ICD1 },
    Case { title: "CLMUX_DEVICES", variable: Some(("CLMUX_DEVICES", "0")), ..ICD1 },
];

/// For each export; `None` where the loader can't do the case.
type Costs = Option<Vec<(String, f64)>>;

impl Case {
    /// Runs `calls.c`, behind the words of `runner`.
    fn run(
        &self,
        loader: &Loader,
        sandbox: &Sandbox,
        runner: &[&str],
        mode: &[String],
    ) -> Option<String> {
        if self.variable.is_some() && !loader.is_ours() {
            return None;
        }
        let drivers = idle_drivers(sandbox, self.drivers);
        let layer = build::shared("benches/loaders/idle_layer.c", &["-O2"]);
        let layers =
            (0..self.layers).map(|index| sandbox.copy(&layer, format!("liblayer{index}.so")));
        let client = build::compile(
            "benches/loaders/calls.c",
            &["-O2", "-fno-ipa-icf", "-falign-functions=64"],
        );
        let run = Run::new("env").args(runner).arg(client);
        let run = sandbox.enter(run.heavy()).arg(&loader.path).arg(&drivers[0]).args(mode);
        let run = if self.is_second { run.env("EARLIER_DRIVER", &drivers[1]) } else { run };
        let output = run
            .env("OPENCL_LAYERS", std::env::join_paths(layers).unwrap())
            .envs(self.variable.as_slice())
            .output();
        assert!(output.status.success() || !loader.is_ours(), "{}: {}", self.title, output.status);
        output
            .status
            .success()
            .then(|| loader.answered(&output.stdout).collect::<Vec<_>>().join("\n"))
    }

    fn instructions(&self, loader: &Loader) -> Costs {
        let sandbox = Sandbox::new();
        // By itself valgrind maps libraries low, where a direct driver's integer handles can be.
        let callgrind = [
            "valgrind",
            "--aspace-minaddr=0x100000000",
            "--tool=callgrind",
            "--combine-dumps=yes",
            "--callgrind-out-file=counts",
        ];
        self.run(loader, &sandbox, &callgrind, &["count".into()])?;
        let counts = fs::read_to_string(sandbox.path("counts")).unwrap();
        let dump = |text: &str| {
            let total = text.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap();
            (text.lines().next().unwrap().to_owned(), total.parse::<f64>().unwrap())
        };
        let dumps: Vec<_> = counts.split("Trigger: Client Request: ").skip(1).map(dump).collect();
        Some(
            dumps
                .chunks(2)
                .map(|pair| {
                    (pair[0].0.clone(), ((pair[0].1 - pair[1].1) / COUNTED_REPEATS).round())
                })
                .collect(),
        )
    }

    fn nanoseconds(&self, loader: &Loader, threads: usize) -> Costs {
        let repeats = 20_000;
        let printed =
            self.run(loader, &Sandbox::new(), &[], &[threads.to_string(), repeats.to_string()])?;
        let costs = printed.lines().filter_map(|line| line.split_once(' '));
        Some(costs.map(|(name, added)| (name.into(), added.parse().unwrap())).collect())
    }
}

fn routes_on_its_first_argument(name: &str) -> bool {
    ROWS[slot(name)].key.len() == 1
}

/// The mean over the functions that route on their first argument, and the worst if asked for.
fn summary(costs: &Costs, names_worst: bool) -> String {
    let Some(costs) = costs else { return "-".into() };
    let costs: Vec<_> =
        costs.iter().filter(|(name, _)| routes_on_its_first_argument(name)).collect();
    let mean = costs.iter().map(|(_, cost)| cost).sum::<f64>() / costs.len() as f64;
    match costs.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((name, worst)) if names_worst && *worst > mean => {
            format!("{mean:.1} ({worst}, {name})")
        }
        _ if names_worst => format!("{mean:.1}"),
        _ => format!("{mean:.2}"),
    }
}

pub fn measure(loaders: &[Loader]) {
    let names = || loaders.iter().map(|loader| loader.name.clone());
    print_heading("Instructions a call adds: mean (worst)", names());
    for case in CASES {
        print_row(
            case.title,
            loaders.iter().map(|loader| summary(&case.instructions(loader), true)),
        );
    }

    print_heading("The same for the other exports, on ICD 1", names());
    let costs: Vec<_> = loaders.iter().map(|loader| ICD1.instructions(loader).unwrap()).collect();
    for row in
        ROWS.iter().filter(|row| !row.version.is_empty() && !routes_on_its_first_argument(row.name))
    {
        let cost = |costs: &Vec<(String, f64)>| {
            costs.iter().find(|(name, _)| name == row.name).map(|(_, cost)| cost.to_string())
        };
        print_row(row.name, costs.iter().map(|costs| cost(costs).unwrap_or("-".into())));
    }

    let cores = std::thread::available_parallelism().unwrap().get();
    print_heading(&format!("Nanoseconds a call adds: on 1 thread / on {cores}"), names());
    for case in CASES {
        let both = |loader| {
            [1, cores].map(|threads| summary(&case.nanoseconds(loader, threads), false)).join(" / ")
        };
        print_row(case.title, loaders.iter().map(both));
    }
}
