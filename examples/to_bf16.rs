//! A Rust subject, linked through the C interface:
//!
//! rustc -O --crate-type=cdylib examples/to_bf16.rs
//! everyfloat check f32_to_bf16 --link libto_bf16.so --expr '({ uint16_t to_bf16(float); to_bf16(x); })'

#[no_mangle]
pub extern "C" fn to_bf16(x: f32) -> u16 {
    let bits = x.to_bits();
    if x.is_nan() {
        return (bits >> 16) as u16 | 0x40;
    }
    let is_odd = (bits >> 16) & 1;
    ((bits + 0x7FFF + is_odd) >> 16) as u16
}
