package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.TooEarlyException;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.cli.store.OpenStore;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admin.HttpRecords;
import dev.semel.internal.admin.RecordAdmin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code semel keys resolve}. */
@Command(
        name = "resolve",
        description = "Resolve a record in doubt, after you have found out whether it happened.",
        customSynopsis = {
            "semel keys resolve ID --not-happened [--force] [--store URL]",
            "       semel keys resolve ID --happened --status N [--body FILE] [--header H]... [--store URL]"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
final class ResolveCommand implements Runnable {
    static final String USE_JAVA =
            "resolve it with the Java API (the operation's resolve method), because only that can encode its result";

    private final KeysCommand keys;
    private final Terminal terminal;

    @Parameters(paramLabel = "ID", description = KeysCommand.ID_HELP)
    String id;

    @Option(names = "--not-happened", description = "It did not happen and no longer can. The next retry runs it.")
    boolean notHappened;

    @Option(
            names = "--force",
            description = "Accept --not-happened even if the request may still take effect. If it then does, it"
                    + " happens twice.")
    boolean force;

    @Option(names = "--happened", description = "It happened. Retries get the response described below.")
    boolean happened;

    @Mixin
    ResponseFlags response = new ResponseFlags();

    ResolveCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (happened == notHappened) {
            throw new UsageException("Give either --happened or --not-happened");
        }
        if (happened) {
            StoredResponse stored = resolveAsHappened(response.read(terminal.in()));
            terminal.println("Resolved as happened. Retries get "
                    + (stored.isReplayable()
                            ? "the response that you gave."
                            : "response-not-stored, since this request's route stores no body."));
        } else {
            response.requireNone();
            resolveAsNotHappened();
            terminal.println("Resolved as not happened. The next retry runs it.");
        }
    }

    private void resolveAsNotHappened() {
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            KeysCommand.find(semel, id);
            new RecordAdmin(semel.records()).resolveNotHappened(id, force, source());
        } catch (TooEarlyException e) {
            throw new CommandFailedException(e.getMessage() + ", with --force");
        }
    }

    private StoredResponse resolveAsHappened(StoredResponse given) {
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            RecordInfo record = KeysCommand.find(semel, id);
            if (!HttpRecords.isHttp(record)) {
                throw new CommandFailedException("The record belongs to the operation \"" + record.operation()
                        + "\", not to an HTTP request. If it happened, " + USE_JAVA);
            }
            try (Semel inNamespace =
                    KeysCommand.semel(open).namespace(record.namespace()).build()) {
                return new HttpRecords(inNamespace).resolveHappened(id, record, given, source());
            }
        }
    }

    private static String source() {
        return "semel keys resolve, run by " + System.getProperty("user.name");
    }
}
