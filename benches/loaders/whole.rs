//! Whole programs, from start to exit: the ways of getting clmux, and the command.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::support::{Run, Sandbox, build};
use crate::{idle_drivers, median, print_heading, print_row};

/// The median milliseconds of each. The runs are interleaved, so that a busy moment hits all alike.
fn times(rounds: usize, runs: &[&dyn Fn() -> Run]) -> Vec<String> {
    let mut samples = vec![Vec::new(); runs.len()];
    for _ in 0..rounds {
        for (run, samples) in runs.iter().zip(&mut samples) {
            let (mut run, began) = (run(), Instant::now());
            let status = run.command.output().unwrap().status;
            samples.push(began.elapsed().as_secs_f64() * 1e3);
            // doctor rightly finds fault with a driver that does nothing.
            assert!(matches!(status.code(), Some(0 | 1)), "{:?}: {status}", run.command);
        }
    }
    samples.into_iter().map(|samples| format!("{:.2}", median(samples))).collect()
}

pub fn measure() {
    let sandbox = Sandbox::new();
    idle_drivers(&sandbox, &[""]);
    let archive = build::release().join("libOpenCL.a");
    let shared = build::client("benches/loaders/count.c", &["-O2"]);
    let linked_in = build::compile("benches/loaders/count.c", &[Path::new("-O2"), &archive]);
    let [shared, linked_in] = [shared, linked_in].map(|program| {
        assert_eq!(sandbox.program(&program).lines(), ["1"]);
        let sandbox = &sandbox;
        move || sandbox.program(&program)
    });
    let columns = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
    print_heading("Milliseconds for a program", columns(&["shared", "static"]).into_iter());
    print_row("it lists one idle driver", times(301, &[&shared, &linked_in]));

    let package = Path::new(build::ROOT).join("packaging/python/clmux");
    build::tool(Command::new("cp").arg("-r").arg(package).arg(sandbox.path("")));
    sandbox.copy(build::loader(), "clmux/libOpenCL.so");
    let python = |code| sandbox.program("python3").args(["-c", code]);
    python("import clmux").succeeds();
    print_heading("Milliseconds for Python", columns(&["alone", "import clmux"]).into_iter());
    print_row("python3 -c", times(51, &[&|| python("pass"), &|| python("import clmux")]));

    let actions = ["list", "doctor", "doctor clinfo"];
    print_heading("Milliseconds for the command", columns(&actions).into_iter());
    let command = |title: &str, count| {
        let sandbox = Sandbox::new();
        idle_drivers(&sandbox, &vec![""; count]);
        let run = |action: &str| {
            let run = sandbox.program(build::release().join("clmux")).args(action.split(' '));
            if count == 0 { run.unset("OCL_ICD_VENDORS") } else { run }
        };
        print_row(title, actions.iter().flat_map(|action| times(3, &[&|| run(action)])));
    };
    for count in [1, 100, 500] {
        command(&format!("idle drivers: {count}"), count);
    }
    command("the system's drivers", 0);
}
