package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One command for {@code lease.lua}, which describes the arguments and the answer. */
final class LeaseCommand extends QueuedCommand<Reply> {
    private static final int MARK_DIGITS = 19;

    final String name;
    private final String verb;
    private final List<byte[]> arguments;

    LeaseCommand(String verb, String name, long holder, long token, Duration term, long mark) {
        this.name = name;
        this.verb = verb;
        String digits = Long.toString(Math.max(0, mark));
        String paddedMark = "0".repeat(MARK_DIGITS - digits.length()) + digits;
        arguments = Request.encode(verb, holder, token, term.toMillis(), paddedMark);
    }

    @Override
    int bodyBytes() {
        return 0;
    }

    @Override
    Reply decode(Reply reply, int index) {
        return reply.nested(index);
    }

    /** The commands of one call of the script, in the order in which they came. */
    record LeaseBatch(List<LeaseCommand> commands) implements Batch<LeaseCommand> {
        @Override
        public Request.Scripted request(KeyLayout layout, int shard) {
            List<byte[]> keys = new ArrayList<>(List.of(layout.index(shard)));
            List<byte[]> arguments = new ArrayList<>();
            boolean confirmed = false;
            for (LeaseCommand command : commands) {
                keys.add(layout.lease(command.name));
                arguments.addAll(command.arguments);
                confirmed |= !command.verb.equals("read");
            }
            return new Request.Scripted(Script.LEASE, keys, arguments, confirmed);
        }
    }
}
