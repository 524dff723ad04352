#!/bin/bash
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=64
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@120

# sbatch job.slurm ./solver ARGUMENT...
#
# The recorder runs on the job's first node, for this job alone. Two minutes before
# the time limit it gets SIGTERM, passes it on, and completes the runs.

# A job that was queued again goes on with its run.
if [ "${SLURM_RESTART_COUNT:-0}" -gt 0 ]; then
	export SIMREC_RESUME=1
fi

# With exec the signal reaches simrec, and not this shell. srun will do in place of mpirun.
exec simrec run -- mpirun "$@"
