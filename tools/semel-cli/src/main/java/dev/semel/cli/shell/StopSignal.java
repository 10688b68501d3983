package dev.semel.cli.shell;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Lets a command wait for SIGTERM, SIGINT or SIGHUP. A shutdown hook is not enough: it runs at the same time as the
 * hooks that close the log and the database drivers, and it cannot set the exit code to 0.
 */
public final class StopSignal {
    private final CompletableFuture<Void> received = new CompletableFuture<>();

    private StopSignal() {}

    /** Installs the handlers. After that, these signals do not end the process, except for a second Ctrl-C. */
    public static StopSignal intercept() {
        StopSignal stop = new StopSignal();
        for (String name : List.of("TERM", "HUP")) {
            handle(name, () -> stop.received.complete(null));
        }
        handle("INT", () -> {
            if (!stop.received.complete(null)) {
                Runtime.getRuntime().halt(1);
            }
        });
        return stop;
    }

    /** Blocks until a signal arrives. */
    public void await() {
        received.join();
    }

    /** Uses reflection, because the JDK's only signal API causes a warning that cannot be suppressed. */
    private static void handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance(name),
                            MethodHandleProxies.asInterfaceInstance(
                                    handler, MethodHandles.dropArguments(run, 0, signal)));
        } catch (ReflectiveOperationException e) {
            // Windows has no SIGHUP.
            if (!name.equals("HUP")) {
                throw new CommandFailedException(
                        "This JVM cannot handle SIG" + name + ", so stopping would leave requests in doubt."
                                + " Run it without -Xrs, and with the module jdk.unsupported");
            }
        }
    }
}
