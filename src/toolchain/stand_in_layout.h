#pragma once

// The names by which the stand-ins of src/record are found, and avoided. C includes this too.

#define KERNELPACK_SESSION_VARIABLE "KERNELPACK_SESSION"
/// The real program, such as nvcc, that the application meant to run.
#define KERNELPACK_PROGRAM_VARIABLE "KERNELPACK_SESSION_PROGRAM"

// Folders of a session.
#define KERNELPACK_TOOLKIT_FOLDER "toolkit"
#define KERNELPACK_PROVIDED_FOLDER "provided"
#define KERNELPACK_LOADED_FOLDER "loaded"
/// In its toolkit: a stand-in for each program that is not left alone.
#define KERNELPACK_WATCHED_FOLDER "watched"

// Files beside the stand-in libraries, in the toolkit's lib64.
#define KERNELPACK_ENGINE_FILE "libkernelpack_engine.so"
#define KERNELPACK_REDIRECTOR_FILE "libkernelpack_redirector.so"

/// A path that begins so is never redirected to a stand-in.
#define KERNELPACK_REAL_PREFIX "/./"
/// In a stand-in's path, this follows the folder of the real library that was asked for.
#define KERNELPACK_DETOUR_MARK "/././"
