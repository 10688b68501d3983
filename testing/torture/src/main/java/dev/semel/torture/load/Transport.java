package dev.semel.torture.load;

import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Action;
import dev.semel.torture.node.Answer;
import java.util.function.Consumer;

/** How clients reach the nodes. */
public interface Transport {
    Answer DISCONNECTED = Answer.tryAgain("disconnected");

    boolean isUp(int node);

    /** Sends one request. The client is called once, later, with the node's answer, or {@link #DISCONNECTED}. */
    void send(int node, Order order, Action action, long sentAt, Consumer<Answer> client);
}
