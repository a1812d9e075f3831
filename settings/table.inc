// Every setting of every command: SETTING(group, type, name, default, help, more...).
//
// The group says which commands take it and whether a run stores it; see table.h. The defaults are
// Minigo's. `more` fills in a Setting: its range or choices, and `fast`, `strong` and `general`, its
// values in the recipes of those names, which docs/recipe.md explains.

// clang-format off
SETTING(kRecipe, string, recipe, "minigo",
        "The defaults of all other settings: plain AlphaZero, those for a few cores, those for "
        "a few cores and a network that knows every komi, or those for other games than Go.",
        .choices = {"minigo", "fast", "strong", "general"},
        .fast = "fast", .strong = "strong", .general = "general")
SETTING(kGame, double, komi, 7.5, "Points that White gets.", .min = -361, .max = 361,
        .only_go = true)
SETTING(kGame, string, rules, "default",
        "The rules, by one of KataGo's names, such as japanese, chinese, aga, new-zealand or "
        "tromp-taylor. The default is area scoring, positional superko and no suicide.",
        .form = Setting::kRules, .only_go = true)

SETTING(kData, string, game, "go",
        "go, connect_four, othello, gomoku, hex, or FILE.py:NAME for a class of your own.")
SETTING(kData, int32, board_size, 9,
        "The width of the board. Go has 5 and up. Another game has its usual one unless this is given.",
        .min = 1, .max = game::kMaxBoardSize)
SETTING(kData, string, input_features, "agz", "The feature planes. Any game but Go has its own.",
        .choices = {"agz", "mlperf07", "tactics", "tactics_komi", "own"},
        .fast = "tactics", .strong = "tactics_komi")
SETTING(kData, string, input_layout, "nhwc",
        "The order of the planes in records and in a model's input.", .choices = {"nhwc", "nchw"})

SETTING(kNetwork, string, network, "minigo",
        "Minigo's network, or one with global pooling and an ownership head, which learns sooner.",
        .choices = {"minigo", "pooling"}, .fast = "pooling")
SETTING(kNetwork, bool, pattern_embedding, false,
        "The first layer looks each point's 3x3 pattern up in a table.", .only_go = true)
SETTING(kNetwork, bool, batch_norm, true,
        "Batch norm after each convolution. Without it, the filters are standardized instead.",
        .strong = "false")
SETTING(kNetwork, int32, trunk_layers, 9,
        "Residual blocks. Given to a new run without --grow_to, it switches growth off.",
        .min = 0, .max = 80, .fast = "2")
SETTING(kNetwork, int32, conv_width, 32, "Channels of each convolution.", .min = 1, .max = 512)
SETTING(kNetwork, int32, fc_width, 64, "The width of the value head's hidden layer.",
        .min = 1, .max = 4096)
SETTING(kNetwork, bool, use_se, false, "Squeeze-and-excitation in each block.")
SETTING(kNetwork, bool, use_se_bias, false, "Squeeze-and-excitation with a bias.")
SETTING(kNetwork, bool, use_swish, false, "Swish instead of ReLU.")
SETTING(kNetwork, string, value_head, "black",
        "Whose value the head learns: Black's, as in Minigo, or the mover's, which it learns "
        "sooner. The model's output is for Black either way.",
        .choices = {"black", "mover"}, .fast = "mover")

SETTING(kSearch, string, search, "puct", "The search. Gumbel does better on few readouts.",
        .choices = {"puct", "gumbel"}, .fast = "gumbel")
SETTING(kSearch, int32, num_readouts, 100, "Readouts for each move.",
        .min = 1, .max = 1e6, .fast = "16", .general = "32")
SETTING(kSearch, double, resign_threshold, 0.95,
        "Resign below minus this value; either sign. 1 or 0 never resigns.",
        .min = -1, .max = 1, .fast = "0.9", .general = "1")
SETTING(kSearch, double, score_utility, 0.1,
        "What a lead of as many points as the board has lines is worth beside a win's 1, if the "
        "model predicts the score.", .min = 0, .max = 10)

SETTING(kPlay, string, game_file, "",
        "Where the game's class is, as FILE.py:NAME. --game sets it, and the run remembers it.")
SETTING(kPlay, string, game_hash, "",
        "What the run's own game plays like. The run sets it, and refuses a game with other rules.")
SETTING(kPlay, string, boards, "",
        "The boards to play on in place of the model's, each for an equal time, and after an @ from "
        "that step on: 9,5-8,10-19@20000.", .only_go = true)
SETTING(kPlay, double, komi_spread, 0,
        "Vary each game's komi around the one that the model finds fair, by about so many points on "
        "9x9. 0 always takes --komi.", .min = 0, .max = 100, .strong = "4", .only_go = true)
SETTING(kPlay, double, handicap_pct, 0, "The fraction of games with handicap stones, from 0 to 1.",
        .min = 0, .max = 1, .strong = "0.03", .only_go = true)
SETTING(kPlay, double, random_start_pct, 0,
        "The fraction of new games that begin after some random moves, which give no examples.",
        .min = 0, .max = 1, .general = "0.9")
SETTING(kPlay, double, fork_pct, 0,
        "The fraction of games that are played again from a position that was misjudged.",
        .min = 0, .max = 0.9, .strong = "0.4")
SETTING(kPlay, double, noise_mix, 0.25, "The share of Dirichlet noise in PUCT's root priors.",
        .min = 0, .max = 1)
SETTING(kPlay, int32, gumbel_moves, 16, "Moves that Gumbel search considers at the root.",
        .min = 1, .max = go::kMaxMoves, .fast = "8")
SETTING(kPlay, double, gumbel_temperature, 1,
        "After the opening, how much Gumbel's noise counts in choosing among those moves.",
        .min = 0, .max = 1, .strong = "0.25")
SETTING(kPlay, int64, mature_steps, 0,
        "Models of so many steps play with twice the readouts, and a Gumbel temperature of 0. "
        "Giving --num_readouts without it makes it 0, which is never.",
        .min = 0, .strong = "4000", .general = "32000")
SETTING(kPlay, double, disable_resign_pct, 0.1,
        "The fraction of games played out with resigning off, from 0 to 1.", .min = 0, .max = 1)
SETTING(kPlay, bool, auto_resign_threshold, false,
        "Adjust the threshold to keep wrong resignations under 5%.")
SETTING(kPlay, bool, end_settled_games, false,
        "End a game as soon as pass-alive area decides it.", .fast = "true", .only_go = true)
SETTING(kPlay, bool, record_ownership, false,
        "Record who owns each point in the end. The policy finishes resigned games for it.",
        .fast = "true")
SETTING(kPlay, double, td_lambda, 1,
        "Below 1, record a value target that blends later search values into the outcome.",
        .min = 0, .max = 1, .fast = "0.97", .strong = "0.95", .general = "0.97")
SETTING(kPlay, double, td_sharpness, 1,
        "In Go, multiply the log odds of those search values by up to this, from 1 to 10, to undo "
        "the blur of noisy games.",
        .min = 1, .max = 10, .strong = "2", .only_go = true, .unsaid_beside = "td_lambda")
SETTING(kPlay, double, surprise_pct, 0,
        "The fraction of a game's weight in training that goes to its moves by how much their "
        "searches surprised the policy.", .min = 0, .max = 1, .strong = "0.5")
SETTING(kPlay, double, holdout_pct, 0.05,
        "The fraction of games held out from training, from 0 to 1.",
        .min = 0, .max = 1, .fast = "0.02")
SETTING(kPlay, double, sgf_pct, 1, "The fraction of games saved as SGF, from 0 to 1.",
        .min = 0, .max = 1, .fast = "0.02")
SETTING(kPlay, bool, full_sgf, true, "Beside each clean SGF, save one with the search's statistics.")
SETTING(kPlay, int32, games_per_file, 1, "Games that share a record file.",
        .min = 1, .max = 10'000, .fast = "20")
SETTING(kPlay, int32, parallel_games, 16, "Games that each thread plays at once.",
        .min = 1, .max = 4096)
SETTING(kPlay, int32, virtual_losses, 1, "Leaves that each game may have waiting for the network.",
        .min = 1, .max = 256)

SETTING(kGather, int64, examples_per_record, 10'000, "The examples in a full chunk.",
        .min = 1, .max = 1e9)
SETTING(kGather, string, max_chunk_age, "10m",
        "How long gather's daemon lets examples wait for a chunk to fill.",
        .form = Setting::kDuration, .fast = "0s")
SETTING(kGather, int64, max_disk_mb, 0,
        "Prune the oldest games and models to stay near this size; 0 keeps all.",
        .min = 0, .max = 1e12)

SETTING(kTraining, int32, batch_size, 256, "Examples in each step.",
        .min = 1, .max = 65536, .fast = "64", .strong = "128")
SETTING(kTraining, string, optimizer, "momentum", "The update rule.",
        .choices = train::OptimizerNames(), .fast = "muon")
SETTING(kTraining, double, learning_rate, 0.01, "The learning rate.", .min = 0,
        .fast = "0.02", .strong = "0.01")
SETTING(kTraining, double, momentum, 0.9, "The momentum, or the Adam family's beta1.",
        .min = 0, .max = 0.9999, .strong = "0.95")
SETTING(kTraining, int64, warmup_steps, 0,
        "Raise the learning rate from zero over this many steps.", .min = 0)
SETTING(kTraining, string, lr_boundaries, "",
        "Steps after which the learning rate falls tenfold, such as 4000,6000.")
SETTING(kTraining, int64, cosine_steps, 0,
        "Lower the learning rate along a cosine, to a hundredth at this step.", .min = 0)
SETTING(kTraining, int64, decay_steps, 0,
        "Without those two, lower the learning rate as 1/sqrt(step) from this step on.",
        .min = 0, .fast = "4000", .strong = "2000")
SETTING(kTraining, double, weight_decay, 0, "Decoupled weight decay, for adamw, lamb and muon.",
        .min = 0, .fast = "0.03")
SETTING(kTraining, double, clip_norm, 0, "Clip gradients to this global norm; 0 does not clip.",
        .min = 0)
SETTING(kTraining, int32, accumulate_steps, 1,
        "Update once in this many batches, by their mean gradient.", .min = 1, .max = 65536)
SETTING(kTraining, double, value_cost_weight, 1, "The weight of the value's loss.", .min = 0)
SETTING(kTraining, double, ownership_cost_weight, 1.5,
        "The weight of the ownership and score losses, for the pooling network.", .min = 0)
SETTING(kTraining, int64, average_steps, 0,
        "Models get the weights' average over about this many steps; 0 gives the last.",
        .min = 0, .max = 1e9, .fast = "1000", .strong = "500")
SETTING(kTraining, double, l2_strength, 1e-4, "The weight of the L2 penalty on weights.",
        .min = 0, .fast = "0")
SETTING(kTraining, double, gamma_penalty, 0,
        "The weight of the L1 penalty on batch norm scales, which thins the network.", .min = 0)
SETTING(kTraining, double, graph_regularizer, 0,
        "The weight of the gap between a position's outputs and a symmetric image's.", .min = 0)
SETTING(kTraining, bool, random_rotation, true, "Give each example a random symmetry.")
SETTING(kTraining, bool, symmetric, false,
        "Give a new network weights that treat a position's mirror images alike, and keep them so. "
        "Only a pooling network without batch norm, --use_se or a pattern table can have them.",
        .strong = "true", .only_go = true, .unsaid_beside = "random_rotation")
SETTING(kTraining, double, train_ratio, 4,
        "In a run, training samples for each new example. With 0, train never waits for self-play.",
        .min = 0, .max = 1e6, .fast = "2", .strong = "5", .general = "2")
SETTING(kTraining, int64, min_window, 20'000, "The window's size at the start of a run.",
        .min = 1, .fast = "3000", .strong = "2000")
SETTING(kTraining, double, window_share, 0,
        "The least share of a run's examples that the window holds, from 0 to 1, up to --window.",
        .min = 0, .max = 1, .strong = "0.3", .general = "0", .unsaid_beside = "min_window")
SETTING(kTraining, int64, window, 500'000, "The most examples that the window grows to.", .min = 1)
SETTING(kTraining, int64, steps_per_model, 200,
        "Steps between checkpoints, each of which publishes a model in a run.",
        .min = 1, .max = 1e9, .fast = "50", .strong = "25")
SETTING(kTraining, double, model_spacing, 0,
        "In a run, raise --steps_per_model to this fraction of all steps so far.",
        .min = 0, .max = 1, .fast = "0.01")
SETTING(kTraining, int32, grow_to, 0,
        "In a run, add blocks to a pooling network until it has this many.",
        .min = 0, .max = 80, .fast = "6", .strong = "10")
SETTING(kTraining, int64, grow_steps, 4000,
        "The step at which the third block comes. Each further one waits twice as long.",
        .min = 1, .max = 1e12, .strong = "1000", .general = "2000")
SETTING(kTraining, int32, keep_checkpoints, 5,
        "How many of a run's newest checkpoints to keep, beside a few of growing ages.", .min = 1)

SETTING(kRating, int64, rating_games, 40, "Games in each gating match, and in a usual rating.",
        .min = 2, .max = 1e6)
SETTING(kRating, double, rating_share, 0.05,
        "The work that rating takes, as a fraction of self-play's in run, and of its own in train.",
        .min = 0, .max = 1, .fast = "0.02")
SETTING(kRating, double, gate, 0,
        "run publishes a model only if it scores this much against the last, such as 0.55.",
        .min = 0, .max = 1)

SETTING(kDestination, string, base_dir, ".",
        "The run directory, which supplies every path and the run's settings.")
SETTING(kDestination, string, output_dir, "", "Replaces data/selfplay/$MODEL in the run directory.")
SETTING(kDestination, string, holdout_dir, "", "Replaces data/holdout/$MODEL in the run directory.")
SETTING(kDestination, string, sgf_dir, "", "Replaces sgf/$MODEL in the run directory.")
SETTING(kDestination, string, output, "", "The file to write.")
SETTING(kDestination, string, save, "", "With files, the prefix of the checkpoint to write.")

SETTING(kInference, string, precision, "auto",
        "The arithmetic. auto takes the fastest that is accurate.",
        .choices = {"auto", "fp32", "int8"}, .per_player = true)
SETTING(kInference, string, kernel, "auto",
        "The instruction set. auto takes the best that the CPU has.",
        .choices = {"auto", "avx512", "avx2", "portable"})
SETTING(kInference, string, backend, "native",
        "What runs the network. An ONNX model that native cannot take goes to onnxruntime.",
        .choices = {"native", "onnxruntime"})
SETTING(kInference, string, provider, "cpu", "Where --backend=onnxruntime computes.",
        .choices = {"cpu", "cuda"})

SETTING(kPlayingToWin, double, c_puct_init, 0.6,
        "How much PUCT explores. Self-play has Minigo's 1.25.", .min = 0.01, .max = 100)
SETTING(kPlayingToWin, double, fpu_reduction, 0.2,
        "How much worse than its position PUCT expects an untried move to be, once it has tried "
        "the likely ones. 0 takes Minigo's rule, as self-play does.", .min = 0, .max = 2)
SETTING(kPlayingToWin, double, policy_temperature, 1.3,
        "PUCT divides the policy's logits by this. Self-play has 1.", .min = 0.1, .max = 10)
SETTING(kPlayingToWin, double, lcb_errors, 2,
        "PUCT plays the move whose value, less so many standard errors, is best. 0 plays the most "
        "visited, as self-play does.", .min = 0, .max = 100)
SETTING(kPlayingToWin, bool, transpositions, true,
        "When PUCT reaches a position again by other moves, it takes what it has found there and "
        "spares the network. Self-play does not.", .only_go = true)

SETTING(kServing, string, listen, "",
        "Serve status and metrics at HOST:PORT; a bare port is on loopback.")
SETTING(kServing, string, allowed_hosts, "",
        "Further names that requests may be addressed to, as through a proxy, with commas between.")
SETTING(kServing, string, tls_cert, "", "A certificate chain in PEM form. With it, serve https.",
        .form = Setting::kPath)
SETTING(kServing, string, tls_key, "", "The certificate's key, unless that file holds it too.",
        .form = Setting::kPath)

SETTING(kRemote, string, token_file, "",
        "Admit the workers that have one of this file's tokens, one a line. It needs --listen.",
        .form = Setting::kPath)
SETTING(kRemote, string, bucket, "",
        "Exchange games and models through s3://NAME/PREFIX, with AWS's variables or profile.")
SETTING(kRemote, string, tls_ca, "",
        "Certificates in PEM form to trust in place of the system's, such as the server's own.",
        .form = Setting::kPath)
SETTING(kAdmitting, bool, bucket_chunks, false, "Copy each chunk to the bucket too.")
SETTING(kAdmitting, string, min_worker_release, "",
        "Tell workers of an earlier release than this, such as 0.2.0, that they are too old.")
SETTING(kJoining, string, server, "",
        "Join the run at this http or https URL, or at any of several with commas between. "
        "--base_dir then holds only the spool.")
SETTING(kJoining, int64, max_spool_mb, 1024,
        "Pause while so much waits to be sent to the server or bucket.", .min = 1, .max = 1 << 24)
SETTING(kJoining, string, give_up_after, "1m",
        "How long to wait for an absent run, unless --run_forever or --wait_for_model is given.",
        .form = Setting::kDuration)

SETTING(kProcess, int32, threads, 0,
        "Threads to work on; 0 takes one for each CPU that we may use.", .min = 0, .max = 1024)
SETTING(kProcess, uint64, seed, 0, "Makes the random choices repeatable; 0 takes a fresh seed.")
SETTING(kProcess, bool, json, false, "Print the summary as one line of JSON.")
SETTING(kProcess, bool, strict, false, "Exit with status 1 if any file was skipped.")
SETTING(kProcess, string, encoding, "",
        "The character set of games that declare none or a wrong one, such as shift_jis or gbk.")
SETTING(kProcess, bool, drop_repeats, false,
        "Leave out each game whose moves and winner are those of an earlier one.")
SETTING(kProcess, string, model, "",
        "A model, built-in, or a folder whose newest is taken. The default is models/.",
        .form = Setting::kPath)
SETTING(kProcess, string, checkpoint, "",
        "A checkpoint's prefix, or a folder whose newest one is taken.", .form = Setting::kPath)
SETTING(kProcess, string, from_model, "",
        "Begin with this model's weights, in Go on any board: a file, a run's newest, or built-in.",
        .form = Setting::kPath)
SETTING(kProcess, string, compression, "auto",
        "How the records are compressed; auto goes by the extension: .zz, .gz or .tfrecord.",
        .choices = {"auto", "zlib", "gzip", "none"})
SETTING(kProcess, int64, cache_size_mb, 128,
        "Memory for remembering evaluations; 0 switches the cache off.", .min = 0, .max = 1 << 20)
SETTING(kProcess, int64, memory_mb, 1024,
        "Memory for shuffling; beyond it, examples spill to disk.", .min = 1, .max = 1 << 24)
SETTING(kProcess, int64, num_games, 100, "How many games to play.", .min = 1)
SETTING(kProcess, string, duration, "",
        "Stop after this long, such as 30m. Without it, run until stopped.",
        .form = Setting::kDuration)
SETTING(kProcess, bool, run_forever, false, "Play until stopped, whatever --num_games says.")
SETTING(kProcess, bool, wait_for_model, false,
        "Wait for the first model to appear, instead of failing.")
SETTING(kProcess, int64, max_games_per_model, 0,
        "Wait for a newer model after this many games, over all workers; 0 never waits.", .min = 0)
SETTING(kProcess, string, abort_file, "", "Stop when this file exists.", .form = Setting::kPath)
SETTING(kProcess, string, worker_id, "0",
        "The worker's name in its records. With --seed, it also chooses the games.")
SETTING(kProcess, int32, verbose, 0, "1 logs each move's search, and 2 the board too.",
        .min = 0, .max = 2, .bare_value = "1")
SETTING(kProcess, string, interval, "", "Keep running, and make a pass this often, such as 2s.",
        .form = Setting::kDuration)
SETTING(kProcess, string, shard, "",
        "I/N makes this gather number I of N, which share the run's games. I counts from 0 or from "
        "1, or is any, for the first that is free.")
SETTING(kProcess, bool, prune_unlearnt, false,
        "Let --max_disk_mb also remove chunks that no trainer of the run has had, as when another "
        "program trains on them.")
SETTING(kProcess, int32, newest_models, 50,
        "Leave out the games of all but this many models. Unless it is given, that applies only to "
        "games that were there when the run was first gathered.", .min = 1, .max = 1e9)
SETTING(kProcess, int64, num_examples, 0, "How many examples to draw; 0 takes the whole window.",
        .min = 0)
SETTING(kProcess, int32, shards, 1, "Split the sample into this many files.",
        .min = 1, .max = 99'999)
SETTING(kProcess, int64, steps, 0,
        "Steps to take. 0 is one pass over files, and no limit in a run.", .min = 0)
SETTING(kProcess, int64, evaluations, 0,
        "Stop once the network has evaluated this many positions for self-play; 0 is no limit.",
        .min = 0)
SETTING(kProcess, double, max_loss_ratio, 1.5,
        "Stop, and publish nothing, if a model's loss is far over this multiple of the last one's; "
        "0 never does.", .min = 0, .max = 1e6)
SETTING(kProcess, bool, shuffle, true, "With files, shuffle their examples.")
SETTING(kProcess, int32, partitions, 1,
        "Parts to shard each variable into. KIFUMILL_PARTITIONS replaces the default.",
        .min = 1, .max = 1024)
SETTING(kProcess, int64, to, -1, "The number of the checkpoint to go back to.", .min = 0)
SETTING(kProcess, string, convert, "",
        "A .minigo, .pb or .onnx model, or built-in, to rewrite instead of a checkpoint.",
        .form = Setting::kPath)
SETTING(kProcess, string, player, "",
        "A model, a folder or run whose newest is taken, built-in, or gtp:COMMAND. Settings of its "
        "own go in front, as in num_readouts=400:built-in. The default is models/.")
SETTING(kProcess, string, opponent, "", "The other side, in the same form.")
SETTING(kProcess, string, player_precision, "", "Replaces --precision for the player alone.",
        .choices = {"auto", "fp32", "int8"})
SETTING(kProcess, int32, opening_moves, 4,
        "Moves, drawn from a model's policy, that start each pair of games. After --openings "
        "there are none unless this is given.", .min = 0, .max = 40)
SETTING(kProcess, string, openings, "",
        "An SGF file, a folder of them, or built-in. Games start where one of its games ends.",
        .form = Setting::kPath, .only_go = true)
SETTING(kProcess, string, move_time, "",
        "The CPU time that a model takes for a move, such as 0.1s, in place of its readouts.",
        .form = Setting::kDuration, .per_player = true)
SETTING(kProcess, string, sprt, "",
        "ELO0,ELO1: play until it is 95% sure that the player's lead is nearer to one of them.")
SETTING(kProcess, string, anchor, "",
        "The player whose rating is 0, or fixed ratings as in A=0,B=350. The default is the first, and "
        "of a run the oldest model that plays.")
SETTING(kProcess, int32, models_per_run, 6,
        "How many of a run's models play: its newest, one of half its age, and so on.",
        .min = 1, .max = 50)
SETTING(kProcess, string, axis, "time",
        "The measure of a run's progress, which picks its models and which the plot is over.",
        .choices = {"time", "evaluations", "games", "steps"})
SETTING(kProcess, int32, seeds, 3, "The runs for each set of settings.", .min = 1, .max = 100)
SETTING(kProcess, int32, threads_per_run, 1,
        "The threads of each run. As many runs work at once as --threads allows.",
        .min = 1, .max = 1024)
SETTING(kProcess, bool, screen, false,
        "Take the arguments as up to eleven changes, and rate each from twelve runs that mix them.")
SETTING(kProcess, string, tournament, "",
        "Flags and further players for the tournament that rates the runs, as one text.")
SETTING(kProcess, string, move_timeout, "60s",
        "How long an engine may take to reply before it counts as hung.", .form = Setting::kDuration)
SETTING(kProcess, bool, against_people, false,
        "Pass once the borders are closed, and leave dead stones on the board. Not for servers "
        "that count every stone as alive, such as CGOS.", .only_go = true)
SETTING(kProcess, bool, ponder, false, "Think on the opponent's time.", .only_go = true)
SETTING(kProcess, string, gtp_name, "", "What to answer to the command name.")
SETTING(kProcess, string, gtp_version, "",
        "What to answer to the command version. Lizzie takes 0.17.")
SETTING(kProcess, int64, example, 0,
        "Draw this example as a board with its policy, counting from 1.", .min = 0)
SETTING(kProcess, string, tensor, "", "Of a checkpoint or model, print this tensor's values.")
SETTING(kProcess, double, alive_threshold, 0.01,
        "A channel is alive if its batch norm scale is above this in size.", .min = 0)
// clang-format on
