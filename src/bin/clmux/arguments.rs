//! The command line, from which the help, the completions and the manual are made.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Command, CommandFactory, Parser, Subcommand, ValueHint};

use crate::trace;

const EXAMPLES: &str = "\
Examples:
  clmux                        what programs will see
  clmux doctor                 why a device is missing, and what to do
  clmux doctor python3         the same, with python3's loader and libraries
  clmux doctor --run ./app     run it, and say what went wrong inside it
  clmux run python3 app.py     run it on clmux, whatever its loader
  clmux trace ./app            show its failing calls, and where the time went";

const VARIABLES: &str = "\
Variables, which hold for every program that runs on clmux:
  CLMUX_DRIVERS     drivers to use, by name: pocl,nvidia or '!mesa'
  CLMUX_DEVICES     devices to show, by index, type or name: 1,0 or gpu
  CLMUX_LOG         warn, info or debug: print what start-up found
  CLMUX_TRACE       calls, errors or summary, with commas: print OpenCL calls
  CLMUX_TRACE_FILE  a file for that text
  CLMUX_TIMELINE    a file for a timeline that Perfetto shows";

/// Show OpenCL's devices, say why one is missing, and run programs on clmux
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\n{VARIABLES}"))]
pub struct Arguments {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Action {
    /// List platforms and devices as programs see them (default)
    ///
    /// A platform's index is what OCL_ICD_DEFAULT_PLATFORM takes, and a device's
    /// is what CLMUX_DEVICES takes.
    ///
    /// Exits with 1 if there is no device, or if a driver crashes or hangs.
    #[command(verbatim_doc_comment)]
    List(Options),

    /// Check every driver, layer and device, and say what to do
    ///
    /// Loads each driver and layer in a process of its own, then those that
    /// survive together, and runs a small kernel on each device. Where it can, it
    /// tries a fix before advising it.
    ///
    /// Exits with 0 if OpenCL is healthy, and with 1 if it is broken.
    #[command(verbatim_doc_comment)]
    Doctor(DoctorOptions),

    /// Run a program on clmux, whatever loader it brings
    ///
    /// Nothing is installed. Arguments, signals and the exit status pass through.
    ///
    /// Exits with 125 if the clmux library can't be set up, 126 if the program
    /// can't be started, and 127 if it is not found.
    #[command(verbatim_doc_comment)]
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        #[arg(value_hint = ValueHint::CommandWithArguments)]
        command: Vec<OsString>,
    },

    /// Run a program, and show its failing calls and where time went
    ///
    /// Prints and explains each OpenCL call that fails. At exit, prints the time of
    /// each kernel, transfer and build, and the objects that were never released.
    ///
    /// The program is started as by `clmux run`, with the same exit statuses.
    #[command(verbatim_doc_comment)]
    Trace(trace::Options),

    /// Switch a driver off for this user
    ///
    /// Makes the empty file ~/.config/OpenCL/vendors/NAME.icd. A file that has
    /// content is never overwritten.
    #[command(verbatim_doc_comment)]
    Disable {
        /// The driver's name, as `clmux doctor` shows it
        name: OsString,
    },

    /// Switch a driver back on for this user
    ///
    /// Removes the empty file that `clmux disable` made. A file that has content
    /// is never removed.
    #[command(verbatim_doc_comment)]
    Enable {
        /// The driver's name, as `clmux doctor` shows it
        name: OsString,
    },

    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },

    /// Write the manual's pages into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },

    /// Load drivers on behalf of `list` or `doctor`
    #[command(hide = true)]
    Probe,
}

#[derive(Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Time for a driver to list its devices [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Options {
    pub fn limit(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(10))
    }
}

#[derive(Args)]
pub struct DoctorOptions {
    #[command(flatten)]
    pub common: Options,
    /// Check the drivers as this program would meet them
    ///
    /// It may be a program, a script or a library. It is not run, but the
    /// libraries that it brings are loaded together with the drivers.
    #[arg(value_hint = ValueHint::CommandName, verbatim_doc_comment)]
    pub program: Option<PathBuf>,
    /// Apply the cures that lie in your own folder
    ///
    /// Each is shown, asked about on a terminal, and checked. Nothing is
    /// overwritten, and a cure that doesn't work is taken back.
    #[arg(long, conflicts_with_all = ["json", "run"], verbatim_doc_comment)]
    pub fix: bool,
    /// Run a command, and explain what happens in it
    ///
    /// Everything after --run belongs to the command. It is ended if a driver
    /// takes longer than the timeout to start. A call may take any time,
    /// unless you give --timeout: then it may take three times as long.
    #[arg(long, num_args = 1.., allow_hyphen_values = true, value_name = "COMMAND")]
    #[arg(conflicts_with = "program", value_hint = ValueHint::CommandName, verbatim_doc_comment)]
    pub run: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number from 0.001 to 86400")
}

/// The command line without its hidden subcommands, which completions would offer.
pub fn public() -> Command {
    let whole = Arguments::command();
    Command::new("clmux")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments().cloned())
        .subcommands(whole.get_subcommands().filter(|action| !action.is_hide_set()).cloned())
}
