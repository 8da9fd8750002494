import com.yahoo.labs.samoa.instances.Instance;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Scanner;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/**
 * Runs one of MOA's learners on an ARFF file for table_online.py, with labels as they arrive.
 *
 * <p>A line of input is the rows to learn, and last the row to predict. The answer is a line with
 * the number, the probability of the second of two classes, or the likeliest of many.
 */
public class MoaReplay {
    public static void main(String[] arguments) throws Exception {
        // Some learners print their settings.
        PrintStream answers = System.out;
        System.setOut(System.err);
        ArffFileStream file = new ArffFileStream(arguments[1], -1);
        Classifier learner =
                (Classifier) ClassOption.cliStringToObject(arguments[0], Classifier.class, null);
        learner.prepareForUse();
        learner.setModelContext(file.getHeader());
        ArrayList<Instance> rows = new ArrayList<>();
        for (Scanner steps = new Scanner(System.in); steps.hasNextLine(); ) {
            rows.add(file.nextInstance().getData());
            String[] step = steps.nextLine().split(" ");
            for (int at = 0; at < step.length - 1; at++) {
                learner.trainOnInstance(rows.get(Integer.parseInt(step[at])));
            }
            Instance row = rows.get(Integer.parseInt(step[step.length - 1]));
            answers.println(answer(row, learner.getVotesForInstance(row)));
        }
        // The ensembles leave threads running.
        System.exit(0);
    }

    static double answer(Instance row, double[] given) {
        double[] votes = Arrays.copyOf(given, Math.max(2, given.length));
        Arrays.setAll(votes, at -> Double.isFinite(votes[at]) ? votes[at] : 0);
        if (row.classAttribute().isNumeric()) {
            return votes[0];
        }
        if (row.numClasses() > 2) {
            return Utils.maxIndex(votes);
        }
        return votes[0] + votes[1] > 0 ? votes[1] / (votes[0] + votes[1]) : 0.5;
    }
}
