//! The `bounce` command.

fn main() -> std::process::ExitCode {
    ellys_bounce::cli::run()
}
