package dev.semel.torture.node;

/**
 * What the bank says about a charge.
 *
 * @param number the number of its decision, which no other decision has; 0 if it made none
 */
public record BankReply(Verdict verdict, long number) {
    public static final BankReply NOTHING = new BankReply(Verdict.NOTHING, 0);
    public static final BankReply SILENCE = new BankReply(Verdict.SILENCE, 0);

    public enum Verdict {
        CHARGED,
        DECLINED,
        /** It did nothing with this request, or knows of none under the reference. */
        NOTHING,
        /** The connection broke, before or after the charge. */
        SILENCE
    }

    @Override
    public String toString() {
        return verdict + " " + number;
    }
}
