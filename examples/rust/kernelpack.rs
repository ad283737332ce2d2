//! As much of kernelpack/kernelpack.h as the example needs.

use std::ffi::{c_void, CStr, CString};
use std::marker::PhantomData;
use std::mem::{size_of, size_of_val};
use std::os::{raw::c_char, unix::ffi::OsStrExt};
use std::{path::Path, ptr};

type Handle = *mut c_void;
pub type Error = Box<dyn std::error::Error>;

const KP_MEMORY_DEVICE: u32 = 0;
const KP_SCALAR_FLOAT32: u32 = 12;
const KP_ARGUMENT_INTEGER: u32 = 2;
const KP_ARGUMENT_REAL: u32 = 4;
const KP_ARGUMENT_MEMORY: u32 = 5;

/// A `kp_argument`. What is declared as `usize` is a pointer.
#[repr(C)]
#[derive(Default)]
pub struct Argument<'a> {
    struct_size: u32,
    kind: u32,
    scalar_type: u32,
    flags: u32,
    integer: i64,
    unsigned_integer: u64,
    real: f64,
    memory: usize,
    address: usize,
    size: u64,
    count: u64,
    shape: usize,
    strides: usize,
    items: usize,
    name: usize,
    lender: PhantomData<&'a Memory>,
}

/// A `kp_launch_config`. A binding may leave out the later fields.
#[repr(C)]
struct LaunchConfig {
    struct_size: u32,
    flags: u32,
    grid: [i64; 3],
    block: [i64; 3],
}

#[link(name = "kernelpack")]
#[rustfmt::skip]
extern "C" {
    fn kp_error_message(error: Handle) -> *const c_char;
    fn kp_error_release(error: Handle);
    fn kp_pack_open(path: *const c_char, pack: *mut Handle, error: *mut Handle) -> u32;
    fn kp_pack_release(pack: Handle);
    fn kp_device_best(pack: Handle, device: *mut Handle, error: *mut Handle) -> u32;
    fn kp_memory_allocate(device: Handle, kind: u32, size: u64, memory: *mut Handle,
                          error: *mut Handle) -> u32;
    fn kp_memory_write(memory: Handle, offset: u64, host: *const c_void, size: u64, stream: Handle,
                       error: *mut Handle) -> u32;
    fn kp_memory_read(memory: Handle, offset: u64, host: *mut c_void, size: u64, stream: Handle,
                      error: *mut Handle) -> u32;
    fn kp_memory_release(memory: Handle);
    fn kp_kernel_load(pack: Handle, name: *const c_char, device: Handle, kernel: *mut Handle,
                      error: *mut Handle) -> u32;
    fn kp_kernel_launch(kernel: Handle, config: *const LaunchConfig, arguments: *const Argument,
                        count: u64, error: *mut Handle) -> u32;
    fn kp_kernel_release(kernel: Handle);
}

/// Gives `call` a place for its error, and turns that into Rust's.
fn check(call: impl FnOnce(*mut Handle) -> u32) -> Result<(), Error> {
    let mut error = ptr::null_mut();
    if call(&mut error) == 0 {
        return Ok(());
    }
    let error = Owned(error, kp_error_release);
    let message = unsafe { CStr::from_ptr(kp_error_message(error.0)) };
    Err(message.to_string_lossy().into())
}

/// The same for a call that gives a handle.
fn receive(call: impl FnOnce(*mut Handle, *mut Handle) -> u32) -> Result<Handle, Error> {
    let mut handle = ptr::null_mut();
    check(|error| call(&mut handle, error))?;
    Ok(handle)
}

/// A handle and its release. Handles may go in any order, so none borrows from another.
struct Owned(Handle, unsafe extern "C" fn(Handle));

impl Drop for Owned {
    fn drop(&mut self) {
        unsafe { (self.1)(self.0) }
    }
}

pub struct Pack(Owned);
pub struct Kernel(Owned);
pub struct Memory(Owned);

#[derive(Clone, Copy)]
pub struct Device(Handle);

impl Pack {
    pub fn open(path: &Path) -> Result<Pack, Error> {
        let path = CString::new(path.as_os_str().as_bytes())?;
        let pack = receive(|pack, error| unsafe { kp_pack_open(path.as_ptr(), pack, error) })?;
        Ok(Pack(Owned(pack, kp_pack_release)))
    }

    pub fn kernel(&self, name: &str, device: Device) -> Result<Kernel, Error> {
        let (Pack(pack), name) = (self, CString::new(name)?);
        let kernel = receive(|kernel, error| unsafe {
            kp_kernel_load(pack.0, name.as_ptr(), device.0, kernel, error)
        })?;
        Ok(Kernel(Owned(kernel, kp_kernel_release)))
    }
}

impl Device {
    pub fn best(Pack(pack): &Pack) -> Result<Device, Error> {
        receive(|device, error| unsafe { kp_device_best(pack.0, device, error) }).map(Device)
    }

    pub fn upload(self, values: &[f32]) -> Result<Memory, Error> {
        let (host, size) = (values.as_ptr().cast(), size_of_val(values) as u64);
        let memory = receive(|memory, error| unsafe {
            kp_memory_allocate(self.0, KP_MEMORY_DEVICE, size, memory, error)
        })?;
        let memory = Owned(memory, kp_memory_release);

        check(|error| unsafe { kp_memory_write(memory.0, 0, host, size, ptr::null_mut(), error) })?;
        Ok(Memory(memory))
    }
}

impl Memory {
    pub fn read(&self, values: &mut [f32]) -> Result<(), Error> {
        let Memory(memory) = self;
        let (host, size) = (values.as_mut_ptr().cast(), size_of_val(values) as u64);
        check(|error| unsafe { kp_memory_read(memory.0, 0, host, size, ptr::null_mut(), error) })
    }
}

impl Kernel {
    /// # Safety
    /// The arguments are checked, but not whether the kernel stays within its arrays.
    pub unsafe fn launch(&self, grid: i64, block: i64, given: &[Argument]) -> Result<(), Error> {
        let Kernel(kernel) = self;
        let config = LaunchConfig {
            struct_size: size_of::<LaunchConfig>() as u32,
            flags: 0,
            grid: [grid, 1, 1],
            block: [block, 1, 1],
        };
        let count = given.len() as u64;
        check(|error| kp_kernel_launch(kernel.0, &config, given.as_ptr(), count, error))
    }
}

impl<'a> Argument<'a> {
    fn of_kind(kind: u32) -> Self {
        Argument {
            struct_size: size_of::<Self>() as u32,
            kind,
            ..Default::default()
        }
    }

    pub fn integer(integer: i64) -> Self {
        Argument {
            integer,
            ..Self::of_kind(KP_ARGUMENT_INTEGER)
        }
    }

    pub fn real(real: f64) -> Self {
        Argument {
            real,
            ..Self::of_kind(KP_ARGUMENT_REAL)
        }
    }

    pub fn floats(Memory(memory): &'a Memory) -> Self {
        Argument {
            memory: memory.0 as usize,
            scalar_type: KP_SCALAR_FLOAT32,
            ..Self::of_kind(KP_ARGUMENT_MEMORY)
        }
    }
}
