//! What the dashboard shows. It is drawn here, by the code that draws reports, and the page's
//! script only fetches it.

mod feed;
mod health;
mod list;
mod model_page;

use report::Page;

pub use self::list::list;
pub use self::model_page::model_page;

pub const SCRIPT: &str = include_str!("script.js");

pub fn frame() -> String {
    include_str!("frame.html").replace("/* the style of reports */", Page::STYLE)
}
