//! Start-up time, heap, size and kernel launches.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Run, Sandbox, build};
use crate::{Loader, idle_drivers, median, print_heading, print_row};

const SYSTEM: &str = "/etc/OpenCL/vendors";

/// Median milliseconds and heap bytes: of the floor, then of each loader. The runs are interleaved,
/// so that a busy moment hits all alike.
fn start(
    sandbox: &Sandbox,
    drivers: &[PathBuf],
    loaders: &[Loader],
    rounds: usize,
    adjust: impl Fn(&Loader, Run) -> Run,
) -> Vec<[f64; 2]> {
    let client = || {
        sandbox
            .program(build::compile("benches/loaders/start.c", &["-O2"]))
            .unset("LD_LIBRARY_PATH")
    };
    let mut samples = vec![Vec::new(); 1 + loaders.len()];
    for _ in 0..rounds {
        samples[0].push(client().arg("--direct").args(drivers).succeeds().stdout);
        for (loader, samples) in loaders.iter().zip(&mut samples[1..]) {
            let stdout = adjust(loader, client().arg(&loader.path)).succeeds().stdout;
            samples.push(loader.answered(&stdout).collect());
        }
    }
    let field = |samples: &[String], index| {
        median(
            samples
                .iter()
                .map(|line| line.split_whitespace().nth(index).unwrap().parse().unwrap())
                .collect(),
        )
    };
    samples.iter().map(|samples| [field(samples, 0), field(samples, 1)]).collect()
}

fn print_times(title: &str, results: &[[f64; 2]]) {
    print_row(
        title,
        results.iter().map(|[time, _]| format!("{time:.0$}", if *time < 10.0 { 2 } else { 1 })),
    );
}

fn system_drivers() -> Vec<PathBuf> {
    let files = std::fs::read_dir(SYSTEM).unwrap().flatten();
    files.map(|file| std::fs::read_to_string(file.path()).unwrap().trim().into()).collect()
}

pub fn measure(loaders: &[Loader]) {
    let names = || {
        ["no loader".to_owned()].into_iter().chain(loaders.iter().map(|loader| loader.name.clone()))
    };
    print_heading("Milliseconds from dlopen to the first device", names());
    let mut heaps = Vec::new();
    for (count, rounds) in [(1, 301), (3, 101), (10, 51), (100, 21), (500, 11)] {
        let sandbox = Sandbox::new();
        let results = start(
            &sandbox,
            &idle_drivers(&sandbox, &vec![""; count]),
            loaders,
            rounds,
            |_, run| run,
        );
        print_times(&format!("idle drivers: {count}"), &results);
        if count == 3 {
            heaps = results
                .iter()
                .map(|[_, heap]| format!("{:.1}", (heap - results[0][1]) / 1024.0))
                .collect();
        }
    }

    // conda's loader reads the system's folder only when told to.
    let sandbox = Sandbox::new();
    let by_default = |loader: &Loader, run: Run| {
        if loader.is_ours() {
            run.unset("OCL_ICD_VENDORS")
        } else {
            run.env("OCL_ICD_VENDORS", SYSTEM)
        }
    };
    print_times(
        "the system's drivers, default search",
        &start(&sandbox, &system_drivers(), loaders, 301, by_default),
    );
    sandbox.entry("vendors/pocl.icd", "libpocl.so.2");
    let only_pocl = |loader: &Loader, run: Run| {
        if loader.is_ours() { by_default(loader, run).env("CLMUX_DRIVERS", "pocl") } else { run }
    };
    print_times(
        "PoCL alone (clmux: CLMUX_DRIVERS=pocl)",
        &start(&sandbox, &["libpocl.so.2".into()], loaders, 301, only_pocl),
    );

    print_heading("KiB", names());
    print_row("heap after start-up, 3 drivers", heaps);
    let sizes = loaders.iter().map(|loader| stripped_size(&sandbox, &loader.path).to_string());
    print_row("stripped library", ["0".to_owned()].into_iter().chain(sizes));

    measure_launches(loaders, &sandbox, by_default);
}

fn measure_launches(loaders: &[Loader], sandbox: &Sandbox, adjust: impl Fn(&Loader, Run) -> Run) {
    let client = build::compile("benches/loaders/launch.c", &["-O2"]);
    let mut samples = vec![Vec::new(); loaders.len()];
    // On a CPU device the rate swings by a third from one process to the next.
    for _ in 0..21 {
        for (loader, samples) in loaders.iter().zip(&mut samples) {
            let stdout =
                adjust(loader, sandbox.program(&client).arg(&loader.path)).succeeds().stdout;
            samples.extend(loader.answered(&stdout).map(|rate| rate.parse::<f64>().unwrap() / 1e3));
        }
    }
    print_heading("Thousand kernel launches a second", loaders.iter().map(|it| it.name.clone()));
    print_row("the first device", samples.into_iter().map(|rates| format!("{:.0}", median(rates))));
}

fn stripped_size(sandbox: &Sandbox, library: &Path) -> u64 {
    build::tool(Command::new("strip").arg("-o").arg(sandbox.path("stripped")).arg(library));
    sandbox.path("stripped").metadata().unwrap().len().div_ceil(1024)
}
