//! The hot loops that have a vector form, chosen at run time, each with a portable version.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_line;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod limits;
mod portable;
#[cfg(target_arch = "x86_64")]
mod vector;

pub(crate) use limits::{LARGEST_TILE, LINE_SLACK};

/// A set of hot loops that this processor can run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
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
            avx512::Avx512::detect().map(Self::Avx512),
        ];
        kernels.into_iter().flatten().collect()
    }

    /// The kernel that `BOUNCE_KERNEL` names if it runs here, and otherwise the fastest.
    pub fn chosen() -> Self {
        static CHOSEN: std::sync::LazyLock<Kernel> = std::sync::LazyLock::new(|| {
            let wanted = std::env::var("BOUNCE_KERNEL").unwrap_or_default();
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
        }
    }

    /// Appends the run of plain tiles at `start`, at most `most` of them, and returns where the
    /// last one ends. What follows is the caller's to judge, and what precedes must not be a digit.
    ///
    /// A plain tile is digits with no leading zero. Between two of them stand `separator` and
    /// perhaps one space. `None` means that there is no plain tile at `start`, or that one is out
    /// of range; `tiles` may then hold rubbish after its earlier contents.
    #[inline]
    pub fn read_tiles(
        self,
        text: &[u8],
        start: usize,
        separator: u8,
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        debug_assert!(most > 0 && separator != 0 && !separator.is_ascii_digit());
        debug_assert!(!text[..start].last().is_some_and(u8::is_ascii_digit));
        match self {
            Self::Portable => portable::read_tiles(text, start, separator, most, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.read_tiles(text, start, separator, most, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.read_tiles(text, start, separator, most, tiles),
        }
    }

    /// Lays valid tiles along a line, each as wide as its number rounded up to even, and writes the
    /// centre and position of each odd one. Returns their count, and the line's length.
    #[inline]
    pub fn lay_out(
        self,
        tiles: &[u32],
        centres: &mut [u64],
        positions: &mut [u32],
    ) -> (usize, u64) {
        match self {
            Self::Portable => portable::lay_out(tiles, centres, positions),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.lay_out(tiles, centres, positions),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.avx2().lay_out(tiles, centres, positions),
        }
    }
}
