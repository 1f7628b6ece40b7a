//! Runs one case in a process of its own, under a time and a memory cap.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const MOCK_SECONDS: u64 = 20;
const MOCK_MEMORY: u64 = 768 << 20;

pub struct Run {
    pub command: Command,
    seconds: u64,
    memory: Option<u64>,
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// With an empty environment but for `PATH`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").stdin(Stdio::null());
        Self { command, seconds: MOCK_SECONDS, memory: Some(MOCK_MEMORY) }
    }

    /// One of our C clients, under the command in `CLMUX_TEST_RUNNER` if set: valgrind, or qemu.
    pub fn client(program: impl AsRef<OsStr>) -> Self {
        let runner = std::env::var("CLMUX_TEST_RUNNER").unwrap_or_default();
        match runner.split_whitespace().collect::<Vec<_>>().split_first() {
            Some((runner, options)) => Self::new(runner).args(options).arg(program).heavy(),
            None => Self::new(program),
        }
    }

    /// Raises the caps for real drivers, which compile.
    pub fn heavy(mut self) -> Self {
        (self.seconds, self.memory) = (600, Some(64 << 30));
        self
    }

    pub fn uncapped(self) -> Self {
        Self { memory: None, ..self }
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn unset(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn envs(self, variables: &[(&str, &str)]) -> Self {
        variables.iter().fold(self, |run, (name, value)| run.env(name, value))
    }

    /// Panics if the time cap is reached.
    pub fn output(mut self) -> Output {
        let mut files = [(); 2].map(|()| tempfile::tempfile().unwrap());
        self.command
            .stdout(files[0].try_clone().unwrap())
            .stderr(files[1].try_clone().unwrap())
            .process_group(0);
        if let Some(bytes) = self.memory {
            let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
            // SAFETY: setrlimit may be called between fork and exec.
            unsafe {
                self.command.pre_exec(move || {
                    libc::setrlimit(libc::RLIMIT_DATA, &limit);
                    Ok(())
                })
            };
        }
        let deadline = Instant::now() + Duration::from_secs(self.seconds);
        let mut child = loop {
            match self.command.spawn() {
                // Another test's fork holds a program that was just written, until it execs.
                Err(error)
                    if error.raw_os_error() == Some(libc::ETXTBSY) && Instant::now() < deadline => {
                }
                spawned => {
                    break spawned.unwrap_or_else(|error| panic!("{:?}: {error}", self.command));
                }
            }
        };
        while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
        let hung = child.try_wait().unwrap().is_none();
        // SAFETY: the group is the child's own.
        unsafe { libc::kill(-(child.id() as i32), libc::SIGKILL) };
        let status = child.wait().unwrap();
        let [stdout, stderr] = files.each_mut().map(|file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        assert!(!hung, "HANG: {:?}\n{stdout}{stderr}", self.command);
        Output { status, stdout, stderr }
    }

    /// Panics unless the program exits with 0.
    pub fn succeeds(self) -> Output {
        let command = format!("{:?}", self.command);
        let output = self.output();
        let Output { status, stdout, stderr } = &output;
        let how = if status.code().is_none() { "CRASH" } else { "FAILED" };
        assert!(status.success(), "{how}: {status}: {command}\n{stdout}{stderr}");
        output
    }

    /// The lines that a client of ours prints after it has named the loader, which is checked.
    /// Nothing may reach standard error.
    pub fn lines(self) -> Vec<String> {
        let Output { stdout, stderr, .. } = self.succeeds();
        let (named, lines): (Vec<_>, Vec<_>) =
            stdout.lines().map(String::from).partition(|line| line.starts_with("loader: "));
        let expected = std::env::var("CLMUX_TEST_LOADER_NAME").unwrap_or("clmux".into());
        assert!(
            named.len() == 1 && named[0].starts_with(&format!("loader: {expected}")),
            "wrong loader:\n{stdout}"
        );
        assert_eq!(stderr, "");
        lines
    }
}
