package dev.semel.shop.bank;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** A slow bank that takes the money every time it is asked, and has switches to lose its responses and to decline cards. */
@Service
public class Bank {
    /** The time between taking the money and saying so. */
    private static final Duration LATENCY = Duration.ofMillis(400);

    /** A line in the bank's books. */
    public record Charge(String receipt, String description, long cents) {}

    /** The request may or may not have been carried out. */
    public static final class NoResponse extends RuntimeException {
        NoResponse() {
            super("The bank did not respond");
        }
    }

    /** The bank's final answer: it has taken no money. */
    public static final class Declined extends RuntimeException {
        public Declined(String message) {
            super(message);
        }
    }

    private final JdbcClient sql;
    private volatile boolean losesResponses;
    private volatile boolean declinesCards;

    Bank(JdbcClient sql) {
        this.sql = sql;
    }

    /** Takes the money, notes the payer's reference beside it, and returns a receipt. */
    public String charge(String reference, String description, long cents) {
        if (declinesCards) {
            throw respond(new Declined("The card was declined"));
        }
        return book(reference, description, cents);
    }

    public String refund(String reference, String description, long cents) {
        return book(reference, description, -cents);
    }

    private String book(String reference, String description, long cents) {
        String receipt = "R-" + UUID.randomUUID().toString().substring(24);
        sql.sql("INSERT INTO bank_charges VALUES (?, ?, ?, ?, ?)")
                .params(receipt, reference, description, cents, System.currentTimeMillis())
                .update();
        LockSupport.parkNanos(LATENCY.toNanos());
        return respond(receipt);
    }

    /** The receipt of the charge with this reference, if there is one. */
    public Optional<String> lookUp(String reference) {
        return respond(sql.sql("SELECT receipt FROM bank_charges WHERE reference = ?")
                .param(reference)
                .query(String.class)
                .optional());
    }

    public List<Charge> latestCharges() {
        return sql.sql("SELECT receipt, description, cents FROM bank_charges ORDER BY charged_at DESC LIMIT 50")
                .query(Charge.class)
                .list();
    }

    public boolean losesResponses() {
        return losesResponses;
    }

    public void loseResponses(boolean loses) {
        losesResponses = loses;
    }

    public boolean declinesCards() {
        return declinesCards;
    }

    public void declineCards(boolean declines) {
        declinesCards = declines;
    }

    private <T> T respond(T response) {
        if (losesResponses) {
            throw new NoResponse();
        }
        return response;
    }
}
