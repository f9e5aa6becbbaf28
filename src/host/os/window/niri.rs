//! niri, through `niri msg`.

use super::{DesktopEnv, Manager, Window, run};

pub struct Niri;

#[derive(serde::Deserialize)]
struct Listed {
    id: u64,
    pid: Option<u32>,
    title: Option<String>,
    #[serde(default)]
    is_focused: bool,
}

impl Manager for Niri {
    fn is_present(&self, desktop: &DesktopEnv) -> bool {
        desktop.get("NIRI_SOCKET").is_some()
    }

    fn list(&self, desktop: &DesktopEnv, _pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        let listed: Vec<Listed> = serde_json::from_str(&run(desktop, "niri", &["msg", "--json", "windows"])?)?;
        let window = |Listed { id, pid, title, is_focused }| Window {
            id: id.to_string(),
            x11_id: None,
            pid,
            title: title.unwrap_or_default(),
            is_focused,
        };
        Ok(listed.into_iter().map(window).collect())
    }

    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        run(desktop, "niri", &["msg", "action", "focus-window", "--id", &window.id]).map(drop)
    }
}
