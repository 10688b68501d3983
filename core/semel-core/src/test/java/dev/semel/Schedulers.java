package dev.semel;

import dev.semel.internal.runtime.Scheduler;
import dev.semel.store.Store;

/** Lets tests in other packages give a Semel its clock and threads. */
public final class Schedulers {
    private Schedulers() {}

    public static Semel.Builder builder(Store store, Scheduler scheduler) {
        return Semel.builder(store).scheduler(scheduler);
    }
}
