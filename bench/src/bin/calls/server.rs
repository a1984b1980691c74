//! A server under measurement, in a process of its own on the first core.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Error, Result};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

pub struct Server {
    pub address: SocketAddr,
    child: Child,
}

/// Another program of this package.
pub fn sibling(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

impl Server {
    pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new("taskset");
        command
            .args(["--cpu-list", "0"])
            .arg(program)
            .args(arguments);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let line = child
            .stdout
            .take()
            .and_then(|output| BufReader::new(output).lines().next());
        let address = line
            .ok_or(Error::other("the server did not start"))??
            .parse()
            .map_err(Error::other)?;
        Ok(Self { address, child })
    }

    fn proc_file(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.child.id())
    }

    /// The processor time of the server's living threads, the kernel's share included.
    pub fn cpu_seconds(&self) -> Result<f64> {
        let mut nanoseconds = 0.0;
        for thread in std::fs::read_dir(self.proc_file("task"))? {
            let text = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            let running = text.split(' ').next().unwrap_or_default();
            nanoseconds += running.parse::<f64>().map_err(Error::other)?;
        }
        Ok(nanoseconds / 1e9)
    }

    /// `VmRSS` or `VmHWM`, in bytes.
    pub fn memory(&self, field: &str) -> Result<f64> {
        let text = std::fs::read_to_string(self.proc_file("status"))?;
        let line = text
            .lines()
            .find(|line| line.starts_with(field))
            .unwrap_or_default();
        Ok(line
            .split_whitespace()
            .nth(1)
            .unwrap_or_default()
            .parse::<f64>()
            .map_err(Error::other)?
            * 1024.0)
    }

    /// Makes `VmHWM` start again from `VmRSS`.
    pub fn reset_peak(&self) -> Result<()> {
        std::fs::write(self.proc_file("clear_refs"), "5")
    }
}

impl Drop for Server {
    /// `wait` closes its standard input, at which it exits.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
