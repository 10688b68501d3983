package dev.semel.torture.load;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Action;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.BankReply;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The server for the nodes' control connections. It carries orders to them, and their calls to the bank. */
public final class NodeConnections implements Transport {
    private final EventLoop loop;
    private final Bank bank;
    private final Ledger ledger;
    private final Map<Integer, NodeConnection> lines = new ConcurrentHashMap<>();
    private Promise<List<Order>> listing = Promise.promise();
    private long lastTry;
    private long conflicts;

    public NodeConnections(EventLoop loop, Bank bank, Ledger ledger) {
        this.loop = loop;
        this.bank = bank;
        this.ledger = ledger;
    }

    /** Starts to listen, and returns the port. */
    public Future<Integer> listen() {
        return loop.vertx
                .createNetServer()
                .connectHandler(socket -> new NodeConnection(socket).open())
                .listen(0, "127.0.0.1")
                .map(NetServer::actualPort);
    }

    /** Any thread may ask. */
    @Override
    public boolean isUp(int node) {
        return lines.containsKey(node);
    }

    @Override
    public void send(int node, Order order, Action action, long sentAt, Consumer<Answer> client) {
        NodeConnection line = Objects.requireNonNull(lines.get(node));
        line.clients.put(++lastTry, client);
        line.write("order " + lastTry + " " + order.number + " " + order.kind + " " + action + " " + sentAt);
    }

    /** Asks a node which orders have unfinished records. One question may be open at a time. */
    public Future<List<Order>> unfinished() {
        listing = Promise.promise();
        Objects.requireNonNull(lines.get(0)).write("unfinished");
        return listing.future();
    }

    int httpPort(int node) {
        return Objects.requireNonNull(lines.get(node)).httpPort;
    }

    /** How many attempts ended after their record had been resolved or taken over. */
    public long conflicts() {
        return conflicts;
    }

    private final class NodeConnection {
        private final NetSocket socket;
        private final Map<Long, Consumer<Answer>> clients = new HashMap<>();
        private final StringBuilder unsent = new StringBuilder();
        private int node = Order.NO_NODE;
        private int httpPort;

        NodeConnection(NetSocket socket) {
            this.socket = socket;
        }

        /** The parser is not told of the stream's end, so it drops the half of a line that a killed node leaves. */
        void open() {
            socket.handler(RecordParser.newDelimited(
                    "\n", line -> onLine(line.toString().split(" "))));
            socket.exceptionHandler(reset -> socket.close());
            socket.closeHandler(nothing -> {
                lines.remove(node, this);
                List.copyOf(clients.values()).forEach(client -> client.accept(DISCONNECTED));
            });
        }

        private void onLine(String[] words) {
            switch (words[0]) {
                case "ready" -> {
                    node = Integer.parseInt(words[1]);
                    httpPort = Integer.parseInt(words[2]);
                    lines.put(node, this);
                }
                case "answer" ->
                    Objects.requireNonNull(clients.remove(Long.parseLong(words[1])), "a second answer")
                            .accept(new Answer(Answer.Status.valueOf(words[2]), words[3], words.length > 4));
                case "charge" ->
                    bank.charge(
                            Integer.parseInt(words[2]),
                            Integer.parseInt(words[3]),
                            words[4],
                            Long.parseLong(words[5]),
                            reply -> reply(words[1], reply));
                case "find" -> reply(words[1], bank.find(Integer.parseInt(words[2]), words[3]));
                case "unfinished" ->
                    listing.complete(Arrays.stream(words)
                            .skip(1)
                            .map(number -> ledger.orders.get(Integer.parseInt(number)))
                            .toList());
                case "conflict" -> {
                    conflicts++;
                    ledger.orders.get(Integer.parseInt(words[1])).note(loop.now(), node, "reported", "a conflict");
                }
                default -> throw new IllegalStateException("Node " + node + " said " + String.join(" ", words));
            }
        }

        private void reply(String call, BankReply reply) {
            write("bank " + call + " " + reply);
        }

        /** The lines of one turn of the loop are written together. */
        void write(String line) {
            if (unsent.isEmpty()) {
                loop.execute(() -> {
                    socket.write(unsent.toString());
                    unsent.setLength(0);
                });
            }
            unsent.append(line).append('\n');
        }
    }
}
