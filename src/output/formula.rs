//! Text that a spreadsheet would run as a formula.

/// Which of that text gets a leading `'`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Guard {
    #[default]
    All,
    /// All but the text that can call nothing, such as `-Xk3`. Programs join tables on such ids.
    Calls,
    Nothing,
}

impl Guard {
    pub fn covers(self, text: &[u8]) -> bool {
        match self {
            Self::All => could_be_formula(text),
            Self::Calls => could_be_formula(text) && !is_inert(text),
            Self::Nothing => false,
        }
    }
}

#[inline(always)]
pub(super) fn could_be_formula(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_alphanumeric() && *first != b'[')
        && starts_like_formula(text)
}

/// Spreadsheets skip white space before a sign, and some take a full-width sign for a plain one.
fn starts_like_formula(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let signed = text.trim_start();
    let is_plain_number =
        signed.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
            && signed.parse::<f64>().is_ok();
    text.starts_with(['\t', '\r', '\n'])
        || signed.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_plain_number
}

fn is_inert(text: &[u8]) -> bool {
    let [b'+' | b'-' | b'@', rest @ ..] = text else { return false };
    String::from_utf8_lossy(rest)
        .chars()
        .all(|character| character.is_alphanumeric() || " _-.:".contains(character))
}
