//! The windows on Windows' desktop.
//!
//! user32 is loaded on first use. Linked in the usual way, it would be loaded by every hook.

use super::windows::{open_process, program, wide};
use std::{mem, ptr, sync::LazyLock};
use windows_sys::Win32::System::LibraryLoader::{GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW};

/// A window's handle. One that is zero, or whose window has closed, only fails a call.
pub type Handle = usize;

type Visitor = unsafe extern "system" fn(Handle, *mut Vec<Handle>) -> i32;

macro_rules! functions {
    ($($field:ident = $name:literal ($($argument:ty),*) -> $result:ty;)*) => {
        pub struct User32 {
            $($field: unsafe extern "system" fn($($argument),*) -> $result,)*
        }

        // SAFETY: Each name ends in NUL, the library is never freed, and the types are the functions' documented ones.
        static LOADED: LazyLock<Option<User32>> = LazyLock::new(|| unsafe {
            let library = LoadLibraryExW(wide("user32.dll").as_ptr(), ptr::null_mut(), LOAD_LIBRARY_SEARCH_SYSTEM32);
            let library = Some(library).filter(|library| !library.is_null())?;
            Some(User32 {
                $($field: mem::transmute::<
                    unsafe extern "system" fn() -> isize,
                    unsafe extern "system" fn($($argument),*) -> $result,
                >(GetProcAddress(library, $name.as_ptr().cast())?),)*
            })
        });
    };
}

functions! {
    in_front = c"GetForegroundWindow"() -> Handle;
    bring_to_front = c"SetForegroundWindow"(Handle) -> i32;
    process = c"GetWindowThreadProcessId"(Handle, *mut u32) -> u32;
    each = c"EnumWindows"(Visitor, *mut Vec<Handle>) -> i32;
    ancestor = c"GetAncestor"(Handle, u32) -> Handle;
    is_visible = c"IsWindowVisible"(Handle) -> i32;
    is_minimised = c"IsIconic"(Handle) -> i32;
    show = c"ShowWindowAsync"(Handle, i32) -> i32;
    mouse_event = c"mouse_event"(u32, u32, u32, u32, usize) -> ();
}

impl User32 {
    pub fn get() -> Option<&'static Self> {
        LOADED.as_ref()
    }

    pub fn in_front(&self) -> Handle {
        // SAFETY: The call has no preconditions.
        unsafe { (self.in_front)() }
    }

    pub fn pid(&self, window: Handle) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: The pointer is to a live value.
        (unsafe { (self.process)(window, &mut pid) } != 0).then_some(pid)
    }

    /// Every top-level window, hidden ones too.
    pub fn all(&self) -> Vec<Handle> {
        unsafe extern "system" fn note(window: Handle, all: *mut Vec<Handle>) -> i32 {
            // SAFETY: This is the list below, which nothing else uses meanwhile.
            unsafe { &mut *all }.push(window);
            1
        }
        let mut all = Vec::new();
        // SAFETY: The list outlives the call.
        unsafe { (self.each)(note, &mut all) };
        all
    }

    /// The window itself or the one that owns it, if that is on show.
    pub fn shown_as(&self, window: Handle) -> Option<Handle> {
        const ROOT_OWNER: u32 = 3;
        // SAFETY: The calls take no pointer.
        unsafe { Some((self.ancestor)(window, ROOT_OWNER)).filter(|&owner| (self.is_visible)(owner) != 0) }
    }

    /// Whether Windows allowed it.
    pub fn raise(&self, window: Handle) -> bool {
        const RESTORE: i32 = 9;
        // SAFETY: The calls take no pointer.
        unsafe {
            if (self.is_minimised)(window) != 0 {
                (self.show)(window, RESTORE);
            }
            // Only the source of the latest input may do this, so a background process sends one that does nothing.
            (self.mouse_event)(0, 0, 0, 0, 0);
            (self.bring_to_front)(window) != 0
        }
    }
}

/// The path of its program. `None` while the screen is locked, or the window is another user's.
pub fn program_in_front() -> Option<String> {
    let user32 = User32::get()?;
    program(&open_process(user32.pid(user32.in_front())?).ok()?)
}
