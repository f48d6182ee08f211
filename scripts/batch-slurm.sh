#!/usr/bin/env bash
# Runs `lktrack batch` as a Slurm job array, one shard a task.
#
#   sbatch --array=1-8 --gpus=1 --cpus-per-task=8 batch-slurm.sh BATCH-ARGUMENTS...
#
# Each task's JSON lines go to lktrack-JOB-TASK.jsonl. Finished clips are skipped, so submitting again resumes.
# LKTRACK names the program.
#SBATCH --job-name=lktrack
#SBATCH --output=lktrack-%A-%a.jsonl
#SBATCH --error=lktrack-%A-%a.log
set -euo pipefail
: "${SLURM_ARRAY_TASK_ID:?submit this script with sbatch --array=1-N}"

if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != SLURM_ARRAY_TASK_COUNT)); then
  echo "batch-slurm.sh: the array must have no gaps, as in --array=1-8" >&2
  exit 2
fi
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec "${LKTRACK:-lktrack}" batch --skip-existing --shard "$shard/$SLURM_ARRAY_TASK_COUNT" "$@"
