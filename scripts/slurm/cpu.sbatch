#!/usr/bin/env bash
# sbatch scripts/slurm/cpu.sbatch CASE.toml [--resume]
# Set the counts so that there is one rank for each NUMA domain, with a thread for each core in it.
#SBATCH --job-name=nijimi
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
# Five minutes before the limit, the ranks are told to leave a checkpoint.
#SBATCH --signal=TERM@300
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=cores OMP_PROC_BIND=close
# Open MPI needs pmix, and MPICH pmi2. `srun --mpi=list` shows what the cluster has.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
launch=(srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores "${NIJIMI:-build/mpi/bin/nijimi}")
"${launch[@]}" info
"${launch[@]}" run "$@"
