//! The hot loops that have a vector form, chosen at run time, each with a portable version.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_line;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]
mod index;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod spelling;
mod template;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod two_pass;
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]
mod vector;

#[cfg(target_arch = "x86_64")]
use avx512::Avx512;
pub(crate) use index::NumberIndex;
#[cfg(feature = "parquet")]
pub(crate) use portable::as_bits;
pub(crate) use portable::{EACH_BYTE, Edges, above_nine, digit_values, fold_digits};
pub(crate) use spelling::{Blanks, ExponentSpelling, Numbers, Spelling};
pub(crate) use template::Template;
use vector::padded;
pub(crate) use vector::{LARGEST_TILE, LINE_SLACK, WINDOW};

/// The environment variable that can ask for a kernel by one of these names.
pub(crate) const VARIABLE: &str = "BOUNCE_KERNEL";
pub(crate) const NAMES: [&str; 4] = ["portable", "avx2", "avx512", "neon"];

/// A set of hot loops that this processor can run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

impl Default for Kernel {
    fn default() -> Self {
        Self::chosen()
    }
}

impl Kernel {
    /// Every kernel that runs here, the fastest last.
    pub fn available() -> Vec<Self> {
        let kernels = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Self::Neon),
        ];
        kernels.into_iter().flatten().collect()
    }

    /// The kernel that `BOUNCE_KERNEL` names if it runs here, and otherwise the fastest.
    pub fn chosen() -> Self {
        static CHOSEN: std::sync::LazyLock<Kernel> = std::sync::LazyLock::new(|| {
            let wanted = std::env::var(VARIABLE).unwrap_or_default();
            let kernels = Kernel::available().into_iter();
            kernels.max_by_key(|kernel| kernel.name() == wanted).unwrap_or(Kernel::Portable)
        });
        *CHOSEN
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }

    /// Appends the series of tiles in this spelling at `start`, at most `most` of them, and returns
    /// where the last number ends. What follows is the caller's to check. A number must be able to
    /// start at `start`, and no digit may precede it.
    ///
    /// `None` means that a number of the series is out of range. `tiles` may then hold rubbish
    /// after its earlier contents.
    #[inline(always)]
    pub fn read_tiles(
        self,
        text: &[u8],
        start: usize,
        spelling: &mut Spelling,
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        debug_assert!(most > 0 && spelling.numbers.may_start(text, start));
        debug_assert!(!text[..start].last().is_some_and(u8::is_ascii_digit));
        let first = tiles.len();
        let end = match self {
            Self::Portable => portable::read_tiles(text, start, spelling, most, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.read_tiles(text, start, spelling, most, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => match spelling.separator {
                Some(separator) => {
                    avx512.read_tiles(text, start, (separator, spelling.blanks), most, tiles)
                }
                None => avx512.avx2.read_tiles(text, start, spelling, most, tiles),
            },
            #[cfg(target_arch = "aarch64")]
            Self::Neon(neon) => two_pass::read_tiles(neon, text, start, spelling, most, tiles),
        };
        if matches!(spelling.numbers, Numbers::ZeroFilled) && tiles[first..].contains(&0) {
            return None;
        }
        end
    }

    /// Fills `index` from up to `length` bytes of `text` at `start`, which no digit may precede. A
    /// list has the `separator` after each number but the last, and then any spaces. The index
    /// stays empty at the very start of a text, and with the portable kernel, which needs none.
    pub fn index(
        self,
        index: &mut NumberIndex,
        text: &[u8],
        start: usize,
        length: usize,
        separator: u8,
    ) {
        index.build(text, start, length, separator, |stretch, index| {
            self.index_numbers(stretch, index)
        });
    }

    /// Adds the windows and the numbers of a `stretch`, after its first `LOOK_BACK` bytes.
    fn index_numbers(self, stretch: &[u8], index: &mut NumberIndex) {
        match self {
            Self::Portable => _ = (stretch, index),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.with_features(
                #[inline(always)]
                || two_pass::index_numbers(avx2, stretch, index),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.index_numbers(stretch, index),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(neon) => two_pass::index_numbers(neon, stretch, index),
        }
    }

    /// One bit for each of the [`WINDOW`] bytes from `at`, which is set for any of the `wanted`
    /// ones. NUL stands in for bytes past the end. It is quick only inside [`Self::with_features`].
    #[inline(always)]
    pub fn find_all<const N: usize>(self, text: &[u8], at: usize, wanted: [u8; N]) -> u64 {
        let window = match text[at..].first_chunk() {
            Some(window) => window,
            None => &padded(&text[at..]),
        };
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) | Self::Avx512(Avx512 { avx2 }) => avx2.find_all(window, wanted),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(neon) => neon.find_all(window, wanted),
            Self::Portable => portable::find_all(window, wanted),
        }
    }

    /// As [`Self::find_all`], for the bytes from `low` to `high`.
    #[inline(always)]
    pub fn find_between(self, text: &[u8], at: usize, [low, high]: [u8; 2]) -> u64 {
        let window = match text[at..].first_chunk() {
            Some(window) => window,
            None => &padded(&text[at..]),
        };
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) | Self::Avx512(Avx512 { avx2 }) => {
                avx2.find_between(window, low, high)
            }
            #[cfg(target_arch = "aarch64")]
            Self::Neon(neon) => neon.find_between(window, low, high),
            Self::Portable => portable::find_between(window, low, high),
        }
    }

    /// Runs `work`, and lets the compiler use this kernel's instructions for what is inlined in it.
    #[inline(always)]
    pub fn with_features<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) | Self::Avx512(Avx512 { avx2 }) => avx2.with_features(work),
            _ => work(),
        }
    }

    /// Lays valid tiles along a line, each as wide as its number rounded up to even, and writes the
    /// centre and position of each odd one. Returns their count, and the line's length. It fills
    /// `edges` only if `EDGES`.
    #[inline(always)]
    pub fn lay_out<const EDGES: bool>(
        self,
        tiles: &[u32],
        centres: &mut [u64],
        positions: &mut [u32],
        edges: Edges,
    ) -> (usize, u64) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) | Self::Avx512(Avx512 { avx2 }) => {
                avx2.lay_out::<EDGES>(tiles, centres, positions, edges)
            }
            _ => portable::lay_out::<EDGES>(tiles, centres, positions, edges),
        }
    }
}

#[cfg(all(test, target_arch = "aarch64", target_endian = "little"))]
#[test]
fn arm_has_a_vector_kernel() {
    assert_eq!(Kernel::available().last().map(|kernel| kernel.name()), Some("neon"));
}
