package dev.semel.cli.store;

/** Where a store is. Its {@code toString} is fit to print. */
interface Location {
    /** Connects. Unless {@code create} is set, a missing file or table is an error. */
    OpenStore open(boolean create);
}
