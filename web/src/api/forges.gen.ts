// `make types` writes this file.
export const FORGE_KINDS = {
  "github": {
    "name": "GitHub",
    "hosts": [
      "github.com"
    ],
    "token": "A classic token with the scope repo. A fine-grained one cannot read a private repository's checks.",
    "hasDeviceFlow": true
  },
  "gitlab": {
    "name": "GitLab",
    "hosts": [
      "gitlab.com"
    ],
    "token": "A personal or project access token with the scope api.",
    "hasDeviceFlow": true
  },
  "gitea": {
    "name": "Gitea or Forgejo",
    "hosts": [
      "codeberg.org",
      "gitea.com"
    ],
    "token": "An access token that may write repositories and issues, and read the user.",
    "hasDeviceFlow": false
  }
} as const;
