module consumer {
    requires dev.tenon;
}
