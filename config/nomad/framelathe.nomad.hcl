# Shares one config's pipelines out among hosts. docs/fleet.md walks through it.
#   nomad job run -var shards=3 framelathe.nomad.hcl
# Each host needs the program, the same config, the user and the driver raw_exec.

variable "shards" {
  description = "Change it here, and not with 'nomad job scale': every shard must know the count"
  type        = number
  default     = 3
}

variable "one_per_host" {
  description = "A shard uses all the GPUs of its host"
  type        = bool
  default     = true
}

variable "node_pool" {
  description = "The hosts with GPUs"
  type        = string
  default     = "default"
}

variable "program" {
  type    = string
  default = "/usr/bin/framelathe"
}

variable "config" {
  description = "On the hosts. It needs an http.token_file, since shards listen on the hosts' addresses"
  type        = string
  default     = "/etc/framelathe/framelathe.conf"
}

variable "recordings" {
  description = "Where relative outputs start. The user must be able to write there"
  type        = string
  default     = "/var/lib/framelathe"
}

variable "user" {
  description = "Empty for the agent's own"
  type        = string
  default     = "framelathe"
}

variable "cpu_mhz" {
  type    = number
  default = 4000
}

variable "memory_mb" {
  type    = number
  default = 4096
}

job "framelathe" {
  node_pool = var.node_pool

  group "shard" {
    count = var.shards

    constraint {
      distinct_hosts = var.one_per_host
    }

    # No canaries: one would have the index of a shard that still runs.
    update {
      max_parallel     = 1
      min_healthy_time = "5s"
      auto_revert      = true
    }

    # After that, it is moved to another host.
    restart {
      attempts = 5
      interval = "5m"
      delay    = "2s"
    }

    network {
      port "http" {}
    }

    service {
      name     = "framelathe"
      provider = "nomad"
      port     = "http"
      tags     = ["shard-${NOMAD_ALLOC_INDEX}"]

      check {
        name     = "ready"
        type     = "http"
        path     = "/readyz"
        interval = "5s"
        timeout  = "3s"
      }

      check {
        name     = "not stuck"
        type     = "http"
        path     = "/healthz"
        interval = "5s"
        timeout  = "3s"

        check_restart {
          limit = 3
          grace = "60s"
        }
      }
    }

    task "framelathe" {
      driver       = "raw_exec"
      user         = var.user
      kill_timeout = "20s"

      config {
        command = var.program
        args = [
          "run", var.config,
          "--shard", "${NOMAD_ALLOC_INDEX}/${var.shards}",
          "--listen", "${NOMAD_ADDR_http}",
        ]
      }

      env {
        STATE_DIRECTORY = var.recordings
        XDG_CACHE_HOME  = "${NOMAD_TASK_DIR}"
        CUDA_CACHE_PATH = "${NOMAD_TASK_DIR}/cuda"
      }

      resources {
        cpu    = var.cpu_mhz
        memory = var.memory_mb
      }
    }
  }
}
