//! Runs ../c/saxpy.cu on a GPU, or else on the CPU. It needs no crate.
//!
//!     kernelpack build ../c/saxpy.cu -o saxpy.kpk
//!     rustc --edition 2021 main.rs -L PREFIX/lib -o saxpy && ./saxpy saxpy.kpk

mod kernelpack;

use kernelpack::{Argument, Device, Error, Pack};
use std::{env, path::Path, process::ExitCode};

const COUNT: i64 = 1000;
const BLOCK: i64 = 256;

fn run(path: &Path) -> Result<(), Error> {
    let pack = Pack::open(path)?;
    let device = Device::best(&pack)?;
    let saxpy = pack.kernel("saxpy", device)?;

    let mut values: Vec<f32> = (0..COUNT).map(|i| i as f32).collect();
    let x = device.upload(&values)?;
    let y = device.upload(&values)?;

    let arguments = [
        Argument::integer(COUNT),
        Argument::real(2.0),
        Argument::floats(&x),
        Argument::floats(&y),
    ];
    // SAFETY: saxpy touches COUNT elements of each array.
    unsafe { saxpy.launch((COUNT + BLOCK - 1) / BLOCK, BLOCK, &arguments)? };

    y.read(&mut values)?;
    println!("y[{}] = {}", COUNT - 1, values[values.len() - 1]);
    Ok(())
}

fn main() -> ExitCode {
    let path = match env::args_os().nth(1) {
        Some(path) => path,
        None => {
            eprintln!("Usage: saxpy PACK");
            return ExitCode::from(2);
        }
    };

    if let Err(error) = run(Path::new(&path)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
