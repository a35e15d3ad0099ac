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
        match self.kind {
            Kind::U8 => run!(u8),
            Kind::I16 => run!(i16),
            Kind::U16 => run!(u16),
            Kind::I32 => run!(i32),
            Kind::U32 => run!(u32),
            Kind::I64 => run!(i64),
            Kind::U64 => run!(u64),
            Kind::F32 => run!(f32),
            Kind::F64 => run!(f64),
        }
    }
}

impl Default for Number {
    /// As this machine holds an `f32`.
    fn default() -> Self {
        Self { kind: Kind::F32, big_endian: cfg!(target_endian = "big") }
    }
}
