use gdal::raster::GdalDataType;

/// How a file writes one number.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Number {
    pub(super) kind: Kind,
    pub(super) big_endian: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// Work on stored numbers, which is compiled once for each way to write them.
pub(super) trait Conversion {
    fn run<const N: usize>(self, value: impl Fn([u8; N]) -> f32);
}

/// Calls a macro with the Rust type of a kind of number.
macro_rules! for_kind {
    ($kind:expr, $with:ident) => {
        match $kind {
            Kind::U8 => $with!(u8),
            Kind::I16 => $with!(i16),
            Kind::U16 => $with!(u16),
            Kind::I32 => $with!(i32),
            Kind::U32 => $with!(u32),
            Kind::I64 => $with!(i64),
            Kind::U64 => $with!(u64),
            Kind::F32 => $with!(f32),
            Kind::F64 => $with!(f64),
        }
    };
}

impl Kind {
    /// GDAL's type, unless Outcrop has no use for telling it from an `f32`.
    pub fn of_gdal(kind: GdalDataType) -> Self {
        match kind {
            GdalDataType::Int16 => Self::I16,
            GdalDataType::UInt16 => Self::U16,
            GdalDataType::Int32 => Self::I32,
            GdalDataType::UInt32 => Self::U32,
            _ => Self::F32,
        }
    }

    /// The numbers at the ends of its range, which writers use for voids.
    pub fn extremes(self) -> &'static [f64] {
        match self {
            Self::I16 => &[-32768.0, -32767.0, 32767.0],
            Self::U16 => &[65535.0],
            Self::I32 => &[i32::MIN as f64, -i32::MAX as f64, i32::MAX as f64],
            Self::U32 => &[u32::MAX as f64],
            _ => &[],
        }
    }
}

impl Number {
    pub fn bytes(self) -> usize {
        match self.kind {
            Kind::U8 => 1,
            Kind::I16 | Kind::U16 => 2,
            Kind::I32 | Kind::U32 | Kind::F32 => 4,
            Kind::I64 | Kind::U64 | Kind::F64 => 8,
        }
    }

    /// For 16-bit numbers, the least `i16` whose bits mean the same here.
    pub fn least_as_i16(self) -> Option<i16> {
        match self.kind {
            Kind::I16 => Some(i16::MIN),
            Kind::U16 => Some(0),
            _ => None,
        }
    }

    /// The number that `bytes` begin with, in all its digits.
    pub(super) fn precisely(self, bytes: &[u8]) -> f64 {
        macro_rules! read {
            ($number:ty) => {{
                let bytes = *bytes.first_chunk().expect("a whole number");
                match self.big_endian {
                    true => <$number>::from_be_bytes(bytes) as f64,
                    false => <$number>::from_le_bytes(bytes) as f64,
                }
            }};
        }
        for_kind!(self.kind, read)
    }

    #[inline(always)]
    pub(super) fn convert(self, conversion: impl Conversion) {
        macro_rules! run {
            ($number:ty) => {
                if self.big_endian {
                    conversion.run(|bytes| <$number>::from_be_bytes(bytes) as f32)
                } else {
                    conversion.run(|bytes| <$number>::from_le_bytes(bytes) as f32)
                }
            };
        }
        for_kind!(self.kind, run)
    }
}

impl Default for Number {
    /// As this machine holds an `f32`.
    fn default() -> Self {
        Self { kind: Kind::F32, big_endian: cfg!(target_endian = "big") }
    }
}
