package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.OpenStore;
import dev.semel.internal.Text;
import dev.semel.internal.admin.RecordAdmin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code semel keys resume}, {@code undo} and {@code abandon}. They only change the record, and run no step. */
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
abstract class ChangeCommand implements Runnable {
    private final KeysCommand keys;
    private final Terminal terminal;

    @Parameters(paramLabel = "ID", description = KeysCommand.ID_HELP)
    String id;

    private ChangeCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    abstract void change(RecordAdmin admin);

    /** Says what happens next to a record that was like this before the change. */
    abstract String consequence(RecordInfo before);

    @Override
    public void run() {
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            RecordInfo before = KeysCommand.find(semel, id);
            try {
                change(new RecordAdmin(semel.records()));
            } catch (IllegalStateException e) {
                throw new CommandFailedException(String.valueOf(e.getMessage()));
            }
            terminal.println(consequence(before));
        }
    }

    /** Names the nodes that can go on with a record's work. */
    static String aNodeOf(RecordInfo record) {
        return "A node that defines " + Text.quote(record.operation());
    }

    private static String stepOf(RecordInfo record) {
        return "Step " + Text.quote(record.step().orElse(""));
    }

    @Command(name = "resume", description = "Make parked or pausing durable work due now, with all its attempts again.")
    static final class Resume extends ChangeCommand {
        Resume(KeysCommand keys, Terminal terminal) {
            super(keys, terminal);
        }

        @Override
        void change(RecordAdmin admin) {
            admin.resume(id, KeysCommand.source("resume"));
        }

        @Override
        String consequence(RecordInfo before) {
            if (before.state() == State.IN_DOUBT) {
                return "Resumed. " + stepOf(before) + " is still in doubt. " + aNodeOf(before)
                        + " reruns it if its policy still allows that. Otherwise, resolve it.";
            }
            return "Resumed. " + aNodeOf(before) + " goes on with the " + (before.isUndoing() ? "undo." : "work.");
        }
    }

    @Command(name = "undo", description = "Have the finished steps of unfinished durable work undone, in reverse.")
    static final class Undo extends ChangeCommand {
        Undo(KeysCommand keys, Terminal terminal) {
            super(keys, terminal);
        }

        @Override
        void change(RecordAdmin admin) {
            admin.undo(id, KeysCommand.source("undo"));
        }

        @Override
        String consequence(RecordInfo before) {
            if (before.state() == State.IN_DOUBT) {
                return "Asked for the undo. " + stepOf(before)
                        + " is in doubt, and nothing is undone until it is resolved.";
            }
            return "Asked for the undo. " + aNodeOf(before) + " runs the undos of the finished steps"
                    + (before.state() == State.RUNNING ? ", once the running step has ended." : ".");
        }
    }

    @Command(
            name = "abandon",
            description = "End interrupted, queued or parked work as it is. Nothing more runs, and nothing is undone.")
    static final class Abandon extends ChangeCommand {
        Abandon(KeysCommand keys, Terminal terminal) {
            super(keys, terminal);
        }

        @Override
        void change(RecordAdmin admin) {
            admin.abandon(id, KeysCommand.source("abandon"));
        }

        @Override
        String consequence(RecordInfo before) {
            // The record forgets its steps, and whoever cleans up by hand needs them.
            String finished = before.finishedStepNames()
                    .filter(names -> !names.isEmpty())
                    .map(names -> " These steps had finished: " + Text.escape(String.join(", ", names)) + ".")
                    .orElse("");
            return "Abandoned. No further step or undo runs, and retries get result-unavailable." + finished;
        }
    }
}
