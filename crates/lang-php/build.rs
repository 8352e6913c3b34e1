fn main() {
    // The data files are compiled in, and Cargo would not notice a new one.
    println!("cargo::rerun-if-changed=data");
}
