//! Asking for memory that may not be there.

use sternhalma_core::SetupError;

/// Makes room for `additional` items, or says that `what` does not fit.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, additional: usize, what: &str) -> Result<(), SetupError> {
    items.try_reserve(additional).map_err(|_| {
        let bytes = (items.len() as f64 + additional as f64) * size_of::<T>() as f64;
        SetupError(format!("there is not enough memory for {what}: it needs {}", size_text(bytes)))
    })
}

/// A number of bytes in the largest unit of which there is at least one.
pub(crate) fn size_text(bytes: f64) -> String {
    if bytes >= 1e15 {
        return format!("{bytes:.1e} bytes");
    }
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (size, unit) = units.into_iter().find(|&(size, _)| bytes >= size).unwrap_or((1.0, "bytes"));
    format!("{} {unit}", (10.0 * bytes / size).ceil() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_never_rounded_to_nothing() {
        let texts = [2.0, 4.2e8, 1.01e9, 3e15].map(size_text);
        assert_eq!(texts, ["2 bytes", "420 MB", "1.1 GB", "3.0e15 bytes"]);
    }
}
