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
    private final KeysCommand keys;
    private final Terminal terminal;

    @Parameters(paramLabel = "ID", description = KeysCommand.ID_HELP)
    String id;

    @Option(
            names = "--not-happened",
            description =
                    "It did not happen and no longer can. The next retry runs it, or for durable work a node does.")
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
            terminal.println("Resolved as not happened. " + afterNotHappened(resolveAsNotHappened()));
        }
    }

    private static String afterNotHappened(RecordInfo record) {
        if (!record.isDurable()) {
            return "The next retry runs it.";
        }
        return ChangeCommand.aNodeOf(record)
                + (record.isUndoing() ? " goes on with the undo." : " runs the step again.");
    }

    /** Says how to resolve a record as happened, if its result is not an HTTP response. */
    static String useJava(RecordInfo record) {
        return "resolve it with the Java API (the operation's resolve" + (record.isDurable() ? " or settle" : "")
                + " method), because only that can encode its result";
    }

    /** Returns the record as it was before. */
    private RecordInfo resolveAsNotHappened() {
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            RecordInfo record = KeysCommand.find(semel, id);
            new RecordAdmin(semel.records()).resolveNotHappened(id, force, KeysCommand.source("resolve"));
            return record;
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
                        + "\", not to an HTTP request. If it happened, " + useJava(record));
            }
            try (Semel inNamespace =
                    KeysCommand.semel(open).namespace(record.namespace()).build()) {
                return new HttpRecords(inNamespace).resolveHappened(id, record, given, KeysCommand.source("resolve"));
            }
        }
    }
}
