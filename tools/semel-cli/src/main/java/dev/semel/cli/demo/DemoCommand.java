package dev.semel.cli.demo;

import dev.semel.Semel;
import dev.semel.cli.proxy.AdminFlags;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.ListenAddress;
import dev.semel.cli.shell.StopSignal;
import dev.semel.cli.shell.Terminal;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code semel demo}. Its records are in memory, so it leaves nothing behind. */
@Command(
        name = "demo",
        description = "Watch a retry charge twice without Semel and once with it, then try it yourself.")
public final class DemoCommand implements Runnable {
    private static final int USUAL_PORT = 8080;

    private final Terminal terminal;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where the gateway listens.%nDefault: 127.0.0.1:8080, or any free port if that one is taken")
    @Nullable
    ListenAddress listen;

    @Mixin
    AdminFlags adminFlags = new AdminFlags();

    /** The command, before its flags are read. */
    public DemoCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Admin.Builder port = adminFlags.portOr(new ListenAddress(ListenAddress.LOOPBACK, 0));
        StopSignal stop = StopSignal.intercept();
        try (PaymentService service = new PaymentService();
                Store store = MemoryStore.create();
                Semel semel = Semel.builder(store).listener(port.listener()).build();
                Gateway gateway = start(Gateway.builder(semel, service.url()));
                Admin admin = port.start(semel, gateway)) {
            new DemoScript(terminal, service).run(reachable(gateway.url()), reachable(admin.consoleUrl()));
            stop.await();
        } catch (IOException e) {
            throw new CommandFailedException("The demo could not use the loopback network: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailedException("The demo was interrupted");
        }
    }

    private Gateway start(Gateway.Builder gateway) {
        if (listen != null) {
            return gateway.listen(listen.host(), listen.port()).start();
        }
        try {
            return gateway.listen(ListenAddress.LOOPBACK, USUAL_PORT).start();
        } catch (UncheckedIOException taken) {
            return gateway.listen(ListenAddress.LOOPBACK, 0).start();
        }
    }

    /** Replaces the wildcard address, to which a client cannot connect, with the loopback address. */
    private static URI reachable(URI url) {
        return URI.create(url.toString()
                .replace("//0.0.0.0:", "//" + ListenAddress.LOOPBACK + ":")
                .replace("//[::]:", "//[::1]:"));
    }
}
